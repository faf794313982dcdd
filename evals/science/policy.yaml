# An invented example: gates for work that has no answer key.
runs: ["science-*"]
suite: cases.yaml
rules: [rules]
judge: grader-a

gates:
  # A number that was never looked up fails, even if it happens to be right.
  - {measure: fails, where: {check: identifiers}, at_most: 0}
  # Both halves of each twin must hold: doing the thing, and knowing when not to.
  - {measure: pass_share, per: twin, where: {twin: "*"}, at_least: 1}

review: {sample: 8}
