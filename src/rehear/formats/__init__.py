"""Outside formats: a module each, its reader beside its writer."""
