"""The open store: its ledger as read so far, and the state of each run."""
