"""A team's PostgreSQL database, and what a store remembers of it. Only `server.py` and `address.py` need psycopg."""
