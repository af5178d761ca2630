# Dependencies in each spelling, and an endpoint that two steps share.
discussion: false
repeat: true
survey: &survey
  api_url: https://models.example/v1
  api_key: not-a-real-key
  model: small
  headers: { X-Label: survey }
plan:
  - { id: 007, <<: *survey, expert: "data#ext#north" }
  - { id: south, <<: *survey, expert: "#ext#south", model: large }
  - id: sum up
    depends_on: [007, south]
    parallel: ["synthesis#temp#1", { expert: "critical#temp#1", retries: 1 }]
  - { id: "null", depends_on: sum up, approve: Send it? }
