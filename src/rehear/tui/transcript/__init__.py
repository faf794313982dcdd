"""Drawing a transcript."""
