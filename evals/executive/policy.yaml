# An invented example: when a change to an executive agent may ship.
runs: ["executive-*"]
suite: cases.yaml
rules: [rules]
judge: grader-a

# Each run is compared with the last one that shipped. v4 did not.
baseline:
  executive-v4: executive-v3
  executive-v5: executive-v3
  executive-v6: executive-v5
  executive-v7: executive-v6

gates:
  - {measure: mean, at_least: 3.5}
  - {measure: drop, per: check, at_most: 0.1}

review: {sample: 6}
