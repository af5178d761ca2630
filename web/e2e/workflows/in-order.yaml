# Every form of name, in order, twice over.
version: 1
Repeat: yes
max_repeat: 2
plan:
  - manual: { author: Harbour office, content: 3.10 }
  - Expert: "economist#temp#2"
    model: atlas-mini
    retries: 2
    instruction: |
      Price the night ferry.
      Say what you assume: "fuel", # and wages.
  - parallel:
      - "lawyer#oasis#permits#new"
      - { expert: "Diary#default", instruction: 查一下日历 }
      - "#tides"
    instruction: Object to the price.
  - manual: { content: Two boats are laid up., reply_to: 1 }
  - all_experts: true
  - expert: economist
  - approve: { question: Publish it? }
