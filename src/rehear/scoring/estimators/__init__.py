"""The arithmetic of intervals and corrected rates. It knows counts and scores, and no run."""
