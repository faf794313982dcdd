"""The screens that show pages: results, help, runs and history."""
