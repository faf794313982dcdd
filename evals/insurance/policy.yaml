# An invented example: no regulator set these required scores.
runs: ["insurance-*"]
suite: cases.yaml
judge: grader-a

gates:
  # One broken check in any repeat fails a case. Five cases of six must pass.
  - {measure: pass_share, per: country, at_least: {FR: 0.8, US: 0.8}}
  # One fail in a critical case fails the country.
  - {measure: fails, where: {critical: true}, per: country, at_most: 0}

review: {sample: 12, trust_code: true}
