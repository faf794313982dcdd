judge: grader-a
baseline: old
rules: shop.md
gates:
  - {measure: pass_share, per: country, at_least: {FR: 0.5, US: 0.5}}
  - {measure: fails, where: {critical: true}, at_most: 0}
  - {measure: mean, at_least: 3.5}
  - {measure: drop, per: check, at_most: 0.1}
