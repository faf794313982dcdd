"""rehear's own files: the run file, policy, suite, claims, decisions, ledger, JSON output and published result."""
