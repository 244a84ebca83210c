"""Opening the database, and its transactions."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from bot.errors import UserError
from bot.moderation.jobs import JobKind
from bot.paths import DATABASE_FILE, KEY_FILE
from bot.storage.crypto import Cipher
from bot.storage.schema import prepare
from bot.storage.session import NotReadyError, Session, StorageError

BUSY_TIMEOUT_SECONDS = 2.0
FIRST_RETRY_SECONDS = 0.25
LAST_RETRY_SECONDS = 4.0

T = TypeVar("T")
log = logging.getLogger(__name__)


class Storage:
    """An open database."""

    def __init__(self, engine: AsyncEngine, cipher: Cipher) -> None:
        self.engine = engine
        self.cipher = cipher
        self.problem: str | None = None
        """Why writes are failing, until all that was held up is saved."""
        self.on_jobs: Callable[[int, JobKind], None] = lambda guild_id, kind: None
        """Called after a commit, for each server and kind of job that it added."""
        self._writer = asyncio.Lock()
        self._stuck = 0

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Session]:
        """A session for queries. It never waits for a writer."""
        with _explained():
            async with self.engine.connect() as connection:
                yield Session(connection, self.cipher)

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Session]:
        """One transaction. They run one at a time, so never nest them or call Discord inside."""
        async with self._writer:
            try:
                with _explained():
                    async with _transaction(self.engine) as connection:
                        session = Session(connection, self.cipher)
                        yield session
            except StorageError as error:
                self.problem = str(error)
                raise
        # On a full disk a small write may fit while a batch still does not.
        if not self._stuck:
            self.problem = None
        for guild_id, kind in session.new_jobs:
            self.on_jobs(guild_id, kind)

    async def insist(self, work: Callable[[Session], Awaitable[T]]) -> T:
        """Run `work` in a transaction, again and again until the database takes it."""
        with suppress(StorageError):
            async with self.write() as db:
                return await work(db)
        if not self._stuck:
            log.error("%s Unsaved work is kept, and the bot keeps trying.", self.problem)
        self._stuck += 1
        try:
            result = await self._retry(work)
        finally:
            self._stuck -= 1
        if not self._stuck:
            self.problem = None
            log.info("The database works again.")
        return result

    async def _retry(self, work: Callable[[Session], Awaitable[T]]) -> T:
        delay = FIRST_RETRY_SECONDS
        while True:
            await asyncio.sleep(delay)
            with suppress(StorageError):
                async with self.write() as db:
                    return await work(db)
            delay = min(2 * delay, LAST_RETRY_SECONDS)

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[Session]:
        """A session outside any transaction, during which this process's writes wait."""
        async with self._writer, self.read() as db:
            yield db


@asynccontextmanager
async def open_storage(
    folder: Path, url: str | None = None, *, create: bool = True
) -> AsyncIterator[Storage]:
    """Open, check and migrate the database: PostgreSQL at `url`, or SQLite in `folder`."""
    engine = _engine_for(folder, url, create)
    try:
        with _explained():
            async with _transaction(engine) if create else engine.begin() as connection:
                cipher = await connection.run_sync(prepare, folder / KEY_FILE, create)
        yield Storage(engine, cipher)
    finally:
        await engine.dispose()


def _engine_for(folder: Path, url: str | None, create: bool) -> AsyncEngine:
    path = folder / DATABASE_FILE
    try:
        if create:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if url:
            return _postgres_engine(url)
        if not path.exists():
            if not create:
                raise NotReadyError(
                    f"There is no database in {folder} yet. `reconsider run` makes it."
                )
            path.touch(mode=0o600)
    except OSError as error:
        raise UserError(
            f"Cannot use the data folder {folder}: {error.strerror}. "
            "Set RECONSIDER_HOME to a folder that you can write to."
        ) from None
    engine = create_async_engine(
        URL.create("sqlite+aiosqlite", database=str(path)),
        connect_args={"timeout": BUSY_TIMEOUT_SECONDS, "isolation_level": None},
        hide_parameters=True,
    )
    event.listen(engine.sync_engine, "connect", _configure_sqlite)
    return engine


def _postgres_engine(url: str) -> AsyncEngine:
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        address = None
    if address is None or address.get_backend_name() not in ("postgres", "postgresql"):
        raise UserError(
            "RECONSIDER_DATABASE_URL should look like postgresql://user:password@host/database."
        )
    return create_async_engine(
        address.set(drivername="postgresql+asyncpg"), hide_parameters=True, pool_pre_ping=True
    )


def _configure_sqlite(connection: Any, _record: object) -> None:
    cursor = connection.cursor()
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


@asynccontextmanager
async def _transaction(engine: AsyncEngine) -> AsyncIterator[AsyncConnection]:
    async with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            # A transaction that starts by reading cannot wait for the write lock later.
            await connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (IntegrityError, ProgrammingError):
        raise
    except DBAPIError as error:
        raise StorageError(f"The database cannot be used: {error.orig}.") from error
    except Exception as error:
        # asyncpg's failures to connect pass through SQLAlchemy unwrapped.
        unreachable = isinstance(error, OSError | PoolTimeoutError)
        if unreachable or type(error).__module__.startswith("asyncpg"):
            raise StorageError(f"The database cannot be reached: {error}.") from error
        raise
