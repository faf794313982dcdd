"""A published result: its page, what is kept out of it, its signature, and how two versions of it differ."""
