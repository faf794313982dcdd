"""Figures: intervals, rates, scores, cases, gates and agreement. Pure."""
