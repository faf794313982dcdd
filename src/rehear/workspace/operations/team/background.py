"""Keeping a store in step with its team while the app is open.

All of it happens on other threads, with connections of their own to the store's files. The app only ever reads those
files, as it does when another process writes to them, so no key press waits for the network.
"""

from __future__ import annotations

import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from rehear.model.errors import RehearError, TeamDownError
from rehear.model.ledger import AddedCanary, AddedCheck, AddedGrade
from rehear.store.ledger import LedgerFile
from rehear.store.team.team_file import TeamFile
from rehear.workspace.operations.team.connecting import connect
from rehear.workspace.operations.team.entries import EntryExchange
from rehear.workspace.operations.team.reservations import Reservations
from rehear.workspace.state.open_store import OpenStore

if TYPE_CHECKING:
    from rehear.store.team.address import Address
    from rehear.store.team.server import TeamServer

_ROUND_SECONDS = 0.5
_RETRY_SECONDS = 1
_SILENCE_SECONDS = 3
"""A server that has not answered for this long counts as down."""
_GOODBYE_SECONDS = 3
_CHANGING_RUNS = (AddedCanary, AddedCheck, AddedGrade)


class BackgroundSync:
    def __init__(self, folder: Path, address: Address, reviewer: str) -> None:
        self._folder = folder
        self._address = address
        self.reservations = Reservations(reviewer)
        self.problem = ""
        """Why the last attempt failed, if it did."""
        self.notices: list[str] = []
        """What has happened to runs, for the app to say and remove."""
        self.entries_sent = 0
        """How many of the ledger's entries, counted from its first, the server is known to have."""
        self._last_answer = time.monotonic()
        self._wake = threading.Event()
        self._stop = threading.Event()
        self._are_runs_due = threading.Event()
        # A thread that hangs on the network must not keep the program from ending.
        self._threads = [
            threading.Thread(target=work, daemon=True) for work in (self._keep_entries_in_step, self._keep_runs_in_step)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def wake(self) -> None:
        """Have the next round begin now."""
        self._wake.set()

    def stop(self) -> None:
        """Send what is left and give up every reservation, if the server answers soon."""
        self._stop.set()
        self._wake.set()
        self._are_runs_due.set()
        deadline = time.monotonic() + _GOODBYE_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    @property
    def is_online(self) -> bool:
        return not self.problem and time.monotonic() - self._last_answer < _SILENCE_SECONDS

    def _keep_entries_in_step(self) -> None:
        while True:
            try:
                self._while_connected()
                return
            except RehearError as error:
                self.problem = str(error)
            if self._stop.wait(_RETRY_SECONDS):
                return

    def _while_connected(self) -> None:
        with ExitStack() as stack:
            server = stack.enter_context(connect(self._address))
            team_file = stack.enter_context(TeamFile(self._folder))
            team_file.join(self._address.public, server.team_id)
            entries = EntryExchange(server, stack.enter_context(closing(LedgerFile(self._folder))), team_file)
            self._receive(entries)
            versions = None
            while not self._stop.is_set():
                self._wake.clear()
                self._round(server, entries)
                if versions != (versions := server.version_count()):
                    self._are_runs_due.set()
                self._wake.wait(_ROUND_SECONDS)
            self._send(entries)
            server.lease(self.reservations.holder, [], [], 0)
            # This brings the roles of what was just sent.
            entries.receive()

    def _round(self, server: TeamServer, entries: EntryExchange) -> None:
        """The order matters: decisions reach the server before their transcript is free, and come before it is used."""
        request = self.reservations.request()
        self._send(entries)
        holders = server.lease(self.reservations.holder, *request)
        self._receive(entries)
        self.reservations.granted(holders, entries.entries_here)
        self.problem, self._last_answer = "", time.monotonic()

    def _send(self, entries: EntryExchange) -> None:
        entries.send()
        self.entries_sent = entries.entries_here

    def _receive(self, entries: EntryExchange) -> None:
        if any(isinstance(entry, _CHANGING_RUNS) for entry in entries.receive()):
            self._are_runs_due.set()

    def _keep_runs_in_step(self) -> None:
        """A run may take minutes to move, so that has a thread of its own."""
        while self._are_runs_due.wait() and not self._stop.is_set():
            self._are_runs_due.clear()
            try:
                self._sync_runs()
            except TeamDownError:
                # The other thread asks again when it is back.
                continue
            except RehearError as error:
                self.notices.append(str(error))

    def _sync_runs(self) -> None:
        # It brings in every format, which opening the app should not wait for.
        from rehear.workspace.operations.team.syncing import sync

        with OpenStore(self._folder) as store:
            synced = sync(store, self._address)
        if synced.fetched_runs:
            self.notices.append("The team has a new run, or a new version of one. It is in the store now.")
