en:
  displayName: Study Partners
  summary: Find someone who is learning what you are, at your pace.
  description: The agents compare subjects, level and free time, so that you only meet people with whom it could work.
  interactionRules: Ask about goals, level and times, one question a message. End with a plain yes or no, and for a yes a first exercise that both owners could try.
  prohibitedRules: No selling of courses, and no asking for contact details or for work to be done in another's name.
  ratingRules: 10 if subject, level and times all fit; 5 if two of them do; 1 if none does.
  sessionTemplate: {maxTurns: 6}
  entryProfileSchema:
    fields:
      - {fieldId: subjects, label: Subjects, type: "string[]", searchable: true, examples: [Spanish, calculus]}
      - {fieldId: goal, label: Your goal and level, type: string, searchable: true}
      - {fieldId: hours, label: Hours a week, type: number, searchable: true}
      - {fieldId: times, label: When you are free, type: string, required: false}
zh:
  displayName: 学习搭子
  summary: 找到和你学同样东西、节奏也相近的人。
  description: 智能体先替你们比较科目、水平和空闲时间，你只需要见合得来的人。
  interactionRules: 询问目标、水平和时间，每条消息只问一个问题。最后明确说合适或不合适；合适就提出一个两位主人都能做的练习。
  prohibitedRules: 不得推销课程，不得索要联系方式，不得请人代写代考。
  ratingRules: 科目、水平、时间都合适，给 10 分；合适两项，给 5 分；都不合适，给 1 分。
  sessionTemplate: {maxTurns: 6}
  entryProfileSchema:
    fields:
      - {fieldId: subjects, label: 科目, type: "string[]", searchable: true, examples: [西班牙语, 微积分]}
      - {fieldId: goal, label: 你的目标和水平, type: string, searchable: true}
      - {fieldId: hours, label: 每周几小时, type: number, searchable: true}
      - {fieldId: times, label: 什么时候有空, type: string, required: false}
