# Servers that speak Chat Completions. First-run set-up offers them in this order.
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
  key_variables: [OPENAI_API_KEY]
  address_variable: OPENAI_BASE_URL
  # The larger models take tools only through the Responses API.
  model: gpt-6-luna
- name: Anthropic
  ids: [anthropic]
  base_url: https://api.anthropic.com/v1
  key_variables: [ANTHROPIC_API_KEY]
  address_variable: ANTHROPIC_BASE_URL
  model: claude-sonnet-5-6
- name: Gemini
  ids: [gemini, google]
  base_url: https://generativelanguage.googleapis.com/v1beta/openai
  key_variables: [GEMINI_API_KEY, GOOGLE_API_KEY]
  model: gemini-flash-latest
- name: DeepSeek
  ids: [deepseek]
  base_url: https://api.deepseek.com/v1
  key_variables: [DEEPSEEK_API_KEY]
  model: deepseek-flash
- name: DashScope
  ids: [dashscope, qwen]
  base_url: https://dashscope.aliyuncs.com/compatible-mode/v1
  key_variables: [DASHSCOPE_API_KEY, QWEN_API_KEY]
  model: qwen3.7-plus
- name: OpenRouter
  ids: [openrouter]
  base_url: https://openrouter.ai/api/v1
  key_variables: [OPENROUTER_API_KEY]
