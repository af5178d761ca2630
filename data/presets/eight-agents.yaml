# Four specialists, each with a backup at another vendor. Models of providers that are not set up are left out.
routing: { chat: agent1, writing: agent2, reasoning: agent3, coding: agent4 }
agents:
  agent1:
    role: Orchestrator
    models: [gemini/gemini-flash-latest, deepseek/deepseek-flash, dashscope/qwen3.7-plus, openrouter/deepseek/deepseek-v4-pro]
    backups: [agent5, agent6, agent7, agent8]
  agent2:
    role: Creative
    models: [deepseek/deepseek-flash, dashscope/qwen3.7-plus, anthropic/claude-haiku-5-5, openrouter/deepseek/deepseek-v4-pro]
    backups: [agent6, agent7]
  agent3:
    role: Analytical
    models: [deepseek/deepseek-v4-pro, dashscope/qwen4-max, deepseek/deepseek-flash, openrouter/deepseek/deepseek-v4-pro]
    backups: [agent7, agent8]
  agent4:
    role: Technical
    models: [anthropic/claude-opus-5-6, anthropic/claude-haiku-5-5, dashscope/qwen4-max, deepseek/deepseek-flash]
    backups: [agent8, agent5]
  agent5:
    models: [anthropic/claude-haiku-5-5, dashscope/qwen3.7-plus, deepseek/deepseek-flash, openrouter/deepseek/deepseek-v4-pro]
  agent6:
    models: [dashscope/qwen3.7-plus, deepseek/deepseek-flash, anthropic/claude-haiku-5-5, openrouter/deepseek/deepseek-v4-pro]
  agent7:
    models: [dashscope/qwen4-max, deepseek/deepseek-v4-pro, dashscope/qwen3.7-plus, openrouter/deepseek/deepseek-v4-pro]
  agent8:
    models: [dashscope/qwen4-max, dashscope/qwen3.7-plus, deepseek/deepseek-flash, anthropic/claude-haiku-5-5]
