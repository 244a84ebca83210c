"""One connection, as the query modules see it."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import CursorResult, Executable, Table, func, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.errors import UserError
from bot.moderation.jobs import JobKind
from bot.storage.crypto import Cipher


class StorageError(UserError):
    """The database is locked, full, damaged or out of reach."""


class NotReadyError(UserError):
    """The database is missing or out of date, which `reconsider run` mends by itself."""


class Session:
    """A connection with the key. Get one from `Storage.read` or `Storage.write`."""

    def __init__(self, connection: AsyncConnection, cipher: Cipher) -> None:
        self.connection = connection
        self.cipher = cipher
        self.new_jobs: set[tuple[int, JobKind]] = set()

    async def execute(
        self, statement: Executable, rows: Sequence[Mapping[str, Any]] | None = None
    ) -> "CursorResult[*tuple[Any, ...]]":
        """Run a statement once, or once for each of `rows`."""
        return await self.connection.execute(statement, rows)

    async def insert(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Add any number of rows, even none."""
        if rows:
            await self.execute(table.insert(), rows)

    async def exclude_others(self, lock: int) -> None:
        """Until the commit, hold off other processes that ask for the same lock."""
        # A write transaction in SQLite already has the whole database.
        if self.connection.dialect.name == "postgresql":
            await self.execute(select(func.pg_advisory_xact_lock(lock)))

    def upsert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
        if self.connection.dialect.name == "sqlite":
            return sqlite.insert(table)
        return postgresql.insert(table)
