# First-run set-up offers them in this order. `models` gives the model for each class of message.
- name: Ollama
  ids: [ollama]
  base_url: http://127.0.0.1:11434/v1
  address_variable: OLLAMA_HOST
- name: llama.cpp
  ids: [llama.cpp, llamacpp]
  base_url: http://127.0.0.1:8080/v1
  address_variable: LLAMA_ARG_HOST
  port_variable: LLAMA_ARG_PORT
- name: OpenAI
  ids: [openai]
  base_url: https://api.openai.com/v1
  api: responses
  key_variables: [OPENAI_API_KEY]
  address_variable: OPENAI_BASE_URL
  transcriber: gpt-transcribe
  models: { chat: gpt-6-luna, writing: gpt-6.2-sol, reasoning: gpt-6.3-astra, coding: gpt-6.2-sol }
- name: Anthropic
  ids: [anthropic]
  base_url: https://api.anthropic.com/v1
  api: anthropic
  key_variables: [ANTHROPIC_API_KEY]
  address_variable: ANTHROPIC_BASE_URL
  models: { chat: claude-haiku-5-5, writing: claude-sonnet-5-6, reasoning: claude-opus-5-6, coding: claude-opus-5-6 }
- name: Gemini
  ids: [gemini, google]
  base_url: https://generativelanguage.googleapis.com/v1beta
  api: gemini
  key_variables: [GEMINI_API_KEY, GOOGLE_API_KEY]
  models:
    { chat: gemini-flash-latest, writing: gemini-flash-latest, reasoning: gemini-4-hydrogen, coding: gemini-4-hydrogen }
- name: DeepSeek
  ids: [deepseek]
  base_url: https://api.deepseek.com/v1
  key_variables: [DEEPSEEK_API_KEY]
  habits: [wants_reasoning_back]
  models: { chat: deepseek-flash, writing: deepseek-flash, reasoning: deepseek-v4-pro, coding: deepseek-v4-pro }
- name: DashScope
  ids: [dashscope, qwen, modelstudio]
  base_url: https://dashscope.aliyuncs.com/compatible-mode/v1
  other_hosts: [dashscope-intl.aliyuncs.com]
  key_variables: [DASHSCOPE_API_KEY, QWEN_API_KEY]
  habits: [calls_rate_quota]
  models: { chat: qwen3.8-flash, writing: qwen3.7-plus, reasoning: qwen4-max, coding: qwen4-max }
- name: OpenRouter
  ids: [openrouter]
  base_url: https://openrouter.ai/api/v1
  key_variables: [OPENROUTER_API_KEY]
  habits: [resells]
  models:
    chat: deepseek/deepseek-v4-pro
    writing: deepseek/deepseek-v4-pro
    reasoning: openai/gpt-6.2-sol
    coding: openai/gpt-6.2-sol
