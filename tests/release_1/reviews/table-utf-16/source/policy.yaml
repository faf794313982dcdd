gates:
  - {measure: pass_share, at_least: 0.5}
