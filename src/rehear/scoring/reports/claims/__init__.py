"""Holding a vendor's claims against its own rows, and against a buyer's review.

Only the review can support a claim. The vendor's rows can at most show that one does not add up.
"""
