"""Making grades with a model: of whole transcripts, of canaries, and of a report's statements one by one."""
