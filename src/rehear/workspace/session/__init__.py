"""One person's review. It is the app's only way to a store."""
