"""A throw-away PostgreSQL server on loopback, with invented roles and passwords."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

from support import needs

PASSWORD = "invented-password"
REVIEWERS = ("first", "second")


def programs():
    """The folder with initdb and postgres. Debian keeps it off the PATH."""
    on_path = shutil.which("initdb")
    found = [Path(on_path).resolve()] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].parent if found else None


class Postgres:
    """Its database `team` belongs to the role `lead`. No role but `admin` is a superuser."""

    def __init__(self, *, durable=False):
        self._folder = Path(tempfile.mkdtemp(prefix="rehear-postgres-"))
        # PostgreSQL refuses to run as root.
        self._as_user = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
        self._durable = durable
        (self._folder / "password").write_text(PASSWORD)
        if self._as_user:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, "nobody")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        options = ["-U", "admin", "-A", "password", "--pwfile", self._folder / "password", "-E", "UTF8", "--no-locale"]
        initdb = [programs() / "initdb", "-D", self._folder / "data", "--no-sync", *options]
        subprocess.run(initdb, check=True, capture_output=True, **self._as_user)
        self.start()
        for role in ("lead", *REVIEWERS, "stranger"):
            self.sql(f"create role {role} login password '{PASSWORD}'")
        self.sql("create database team owner lead")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        import psycopg

        settings = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "shared_buffers": "16MB"}
        # Killing a process loses nothing that it has written, so the tests need not wait for the disk.
        settings |= {"port": self.port, "fsync": self._durable, "dynamic_shared_memory_type": "mmap"}
        command = [programs() / "postgres", "-D", self._folder / "data"]
        command += [f"--{name}={value}" for name, value in settings.items()]
        deadline = time.monotonic() + 60
        self._process = None
        while True:
            # It gives up at once while a process of the server that was killed is still going.
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._as_user)
            try:
                return self.sql("select")
            except psycopg.OperationalError:
                assert time.monotonic() < deadline, "PostgreSQL did not start"
                time.sleep(0.02)

    def _signal_all(self, number):
        listed = subprocess.run(["pgrep", "-P", str(self._process.pid)], capture_output=True, text=True)
        for pid in (self._process.pid, *map(int, listed.stdout.split())):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def kill(self):
        self._signal_all(signal.SIGKILL)
        self._process.wait()

    def stop(self):
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    @contextlib.contextmanager
    def frozen(self):
        """Have it accept requests and never answer, as over a link that has gone silent."""
        self._signal_all(signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal_all(signal.SIGCONT)

    def connect(self, role="admin", database="postgres", **options):
        import psycopg

        return psycopg.connect(self.url(role, database), password=PASSWORD, **options)

    def sql(self, statement, role="admin", database="postgres"):
        with self.connect(role, database, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def url(self, role, database):
        return f"postgresql://{role}@127.0.0.1:{self.port}/{database}"

    def empty_database(self):
        self.sql("drop schema if exists rehear cascade", "lead", "team")
        return Database(self, "team")


class Database:
    def __init__(self, server, name):
        self.server = server
        self.name = name

    def url(self, role="lead"):
        return self.server.url(role, self.name)

    def sql(self, statement, role="lead"):
        return self.server.sql(statement, role, self.name)

    def allow_reviewers(self):
        self.sql(f"grant usage on schema rehear to {', '.join(REVIEWERS)}")


@pytest.fixture(scope="session")
def postgres():
    needs("PostgreSQL", programs())
    needs("psycopg", find_spec("psycopg"))
    with Postgres() as server:
        yield server


@pytest.fixture
def database(postgres, monkeypatch):
    """An empty database. The password is where libpq looks for it."""
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    return postgres.empty_database()
