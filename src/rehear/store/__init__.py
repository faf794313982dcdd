"""A store: a folder with the runs file and the ledger file. The only SQL."""
