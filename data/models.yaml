# Sizes are tokens, and prices are dollars for a million. `long_price` applies to a call whose input is longer than its
# number. The figures and dates are from the price table of LiteLLM 1.116 (MIT), github.com/BerriAI/litellm.
current:
  gpt-6-luna:
    window: 922000
    longest_answer: 128000
    takes: [image, pdf]
    price: { input: 0.1, output: 0.5, cached: 0.01, cache_write: 0.125 }
    long_price: [272000, { input: 0.2, output: 0.75, cached: 0.02, cache_write: 0.25 }]
  gpt-6.2-sol:
    window: 922000
    longest_answer: 128000
    takes: [image, pdf]
    price: { input: 2, output: 10, cached: 0.1, cache_write: 2.5 }
    long_price: [272000, { input: 4, output: 15, cached: 0.2, cache_write: 5 }]
  gpt-6.3-astra:
    window: 922000
    longest_answer: 128000
    takes: [image, pdf]
    price: { input: 8, output: 40, cached: 0.4, cache_write: 10 }
    long_price: [272000, { input: 16, output: 60, cached: 0.8, cache_write: 20 }]
  gpt-4o:
    window: 128000
    longest_answer: 16384
    takes: [image, pdf]
    price: { input: 2.5, output: 10, cached: 1.25 }
  gpt-4o-mini:
    window: 128000
    longest_answer: 16384
    takes: [image, pdf]
    price: { input: 0.15, output: 0.6, cached: 0.075 }
  claude-haiku-5-5:
    window: 1000000
    longest_answer: 128000
    takes: [image, pdf]
    price: { input: 0.1, output: 0.5, cached: 0.01, cache_write: 0.125 }
    long_price: [100000, { input: 0.5, output: 2.5, cached: 0.05, cache_write: 0.625 }]
  claude-sonnet-5-6:
    window: 1000000
    longest_answer: 128000
    takes: [image, pdf]
    price: { input: 2, output: 10, cached: 0.1, cache_write: 2.5 }
  claude-opus-5-6:
    window: 1000000
    longest_answer: 128000
    takes: [image, pdf]
    price: { input: 4, output: 20, cached: 0.2, cache_write: 5 }
  claude-haiku-4-5:
    window: 200000
    longest_answer: 64000
    takes: [image, pdf]
    price: { input: 1, output: 5, cached: 0.1, cache_write: 1.25 }
  claude-opus-4-6:
    window: 1000000
    longest_answer: 128000
    takes: [image, pdf]
    price: { input: 5, output: 25, cached: 0.5, cache_write: 6.25 }
  gemini-flash-lite-latest:
    window: 1048576
    longest_answer: 65536
    takes: [image, pdf, audio]
    price: { input: 0.3, output: 2.5, cached: 0.03 }
  gemini-flash-latest:
    window: 1048576
    longest_answer: 65536
    takes: [image, pdf, audio]
    price: { input: 0.75, output: 3.75, cached: 0.075 }
  gemini-4-hydrogen:
    window: 1048576
    longest_answer: 1048576
    takes: [image, pdf, audio]
    price: { input: 1.5, output: 7.5, cached: 0.075 }
  deepseek-flash:
    window: 1000000
    longest_answer: 393216
    takes: [image]
    price: { input: 0.3, output: 1.2, cached: 0.006 }
  deepseek-v4-pro:
    window: 1000000
    longest_answer: 393216
    takes: []
    price: { input: 1.32, output: 3.96, cached: 0.044 }
  qwen3.8-flash:
    window: 991808
    longest_answer: 131072
    takes: [image]
    price: { input: 0.15, output: 0.47, cached: 0.016, cache_write: 0.2 }
  qwen3.5-plus:
    window: 991808
    longest_answer: 65536
    takes: [image]
    price: { input: 0.4, output: 2.4 }
    long_price: [256000, { input: 0.5, output: 3 }]
  qwen3.7-plus:
    window: 991808
    longest_answer: 131072
    takes: [image]
    price: { input: 0.4, output: 1.6, cached: 0.08, cache_write: 0.5 }
    long_price: [256000, { input: 1.2, output: 4.8, cached: 0.24, cache_write: 1.5 }]
  qwen4-max:
    window: 991808
    longest_answer: 131072
    takes: [image]
    price: { input: 1.5, output: 4.5, cached: 0.075, cache_write: 1.875 }
  text-embedding-3-small:
    price: { input: 0.02, output: 0 }
  gemini-3.8-flash-tts:
    price: { input: 0.5, output: 9 }
retired:
  deepseek-chat: { on: 2026-07-24, successor: deepseek-flash }
  deepseek-reasoner: { on: 2026-07-24, successor: deepseek-v4-pro }
  gpt-3.5-turbo: { on: 2026-10-23, successor: gpt-6-luna }
  gpt-4: { on: 2026-10-23, successor: gpt-6.2-sol }
  gpt-4o: { on: 2027-01-14, successor: gpt-6.2-sol }
  gpt-4o-mini: { on: 2027-01-14, successor: gpt-6-luna }
  gemini-2.5-flash: { on: 2026-12-01, successor: gemini-flash-latest }
  qwen3-max: { on: 2026-10-10, successor: qwen4-max }
  qwen3-coder-plus: { on: 2026-10-10, successor: qwen3.7-plus }
  qwen3.5-plus: { on: 2027-01-19, successor: qwen3.7-plus }
