# Writes a menu until the cook agrees, and then chooses how to print it.
version: 2
discussion: false
plan:
  - { id: season, manual: { content: It is October. } }
  - { id: menu, expert: "creative#oasis#menus", instruction: Write or improve the menu. }
  - { id: taste, expert: "critical#temp#1", instruction: Say TASTY if it will do. }
  - { id: format, expert: "common_person#temp#1", selector: true, instruction: A board or a card? }
  - { id: board, expert: "creative#temp#1" }
  - { id: card, expert: "creative#temp#2" }
edges:
  - [season, menu]
  - { source: menu, target: taste }
  - [board, __end__]
conditional_edges:
  - { source: taste, condition: "last_post_contains:TASTY", then: format, else: menu }
  - { source: card, condition: "!post_count_gte:9", then: board }
selector_edges:
  - source: format
    choices: { 1: board, 2: card, 3: __end__ }
