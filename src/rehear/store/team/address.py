"""The address of a team's database, kept apart from any password that was typed into it."""

from dataclasses import dataclass, field

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from rehear.model.errors import RehearError

_SECRETS = ("password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key")
_HOW_TO_WRITE_ONE = "Write it as postgresql://ROLE@HOST:PORT/DATABASE, and put the password in ~/.pgpass or PGPASSWORD."


@dataclass(frozen=True)
class Address:
    public: str
    """libpq's connection string without the secrets. It may be stored."""
    title: str
    """The host and database, for messages."""
    secrets: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def parse(cls, url: str) -> "Address":
        try:
            parts = {key: str(value) for key, value in conninfo_to_dict(url).items()}
        except (ProgrammingError, UnicodeError):
            # libpq's own message quotes the address, password and all.
            raise RehearError(f"That is not the address of a PostgreSQL database. {_HOW_TO_WRITE_ONE}") from None
        # A password with a bare @ or / spills into the parts that are shown.
        has_bad_port = not all(port.isdigit() for port in parts.get("port", "").split(",") if port)
        if not parts or has_bad_port or any("@" in parts.get(key, "") for key in ("host", "dbname")):
            raise RehearError(f"That address cannot be read. {_HOW_TO_WRITE_ONE}")
        secrets = {key: parts.pop(key) for key in _SECRETS if key in parts}
        host = ":".join(filter(None, (parts.get("host") or parts.get("service"), parts.get("port"))))
        title = "/".join(filter(None, (host, parts.get("dbname")))) or "the team's database"
        return cls(make_conninfo(**parts), title, secrets)
