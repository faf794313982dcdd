"""Making grades: by a model, by code, and claim by claim."""
