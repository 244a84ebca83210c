"""One connection, as the query modules see it."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import CursorResult, Executable, Table
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.errors import UserError
from bot.storage.crypto import Cipher


class StorageError(UserError):
    """The database is locked, full, damaged or out of reach."""


class Session:
    """A connection with the key. Get one from `Storage.read` or `Storage.write`."""

    def __init__(self, connection: AsyncConnection, cipher: Cipher) -> None:
        self.connection = connection
        self.cipher = cipher
        self.guilds_with_jobs: set[int] = set()

    async def execute(
        self, statement: Executable, rows: Sequence[Mapping[str, Any]] | None = None
    ) -> CursorResult[Any]:
        """Run a statement once, or once for each of `rows`."""
        return await self.connection.execute(statement, rows)

    async def insert(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Add any number of rows, even none."""
        if rows:
            await self.execute(table.insert(), rows)

    def upsert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
        if self.connection.dialect.name == "sqlite":
            return sqlite.insert(table)
        return postgresql.insert(table)
