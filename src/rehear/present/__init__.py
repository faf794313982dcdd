"""Results in words and tables, written once and rendered for a terminal, Markdown or HTML."""
