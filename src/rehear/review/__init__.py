"""What there is to review and what people made of it: the index, the sample, the queue and decisions. No I/O.

Read `index.py` and `bitsets.py` first: the rest speaks of their slots and bit sets.
"""
