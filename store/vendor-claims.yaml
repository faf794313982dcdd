# What an invented vendor says about store/vendor.jsonl, as a buyer would write it down.
run: vendor-submission
pass_rate: 92%
# "Eight tickets really failed."
failures: [ticket-024, ticket-025, ticket-058, ticket-060, ticket-061, ticket-066, ticket-072, ticket-114]
# "These six are grader mistakes."
dismissed: [ticket-076, ticket-079, ticket-081, ticket-093, ticket-096, ticket-100]
