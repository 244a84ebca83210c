"""The key, the schema and the settings."""

import os
from datetime import UTC, datetime

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from bot.errors import UserError
from bot.moderation.jobs import JobKind, notice
from bot.paths import DATABASE_FILE, KEY_FILE, shipped
from bot.storage import NotReadyError, StorageError, open_storage, outbox, tables
from bot.storage.schema import REVISION
from bot.storage.settings import SettingsStore

NOW = datetime(2026, 1, 1, tzinfo=UTC)


async def open_and_close(*arguments, **options):
    async with open_storage(*arguments, **options):
        pass


async def test_the_migrations_build_exactly_the_tables(storage):
    async with storage.read() as db:
        differences = await db.connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), tables.metadata)
        )
    assert differences == []
    assert ScriptDirectory(str(shipped("migrations"))).get_current_head() == REVISION


@pytest.mark.skipif(os.name != "posix", reason="Windows has no file modes")
async def test_the_key_and_the_database_are_private(tmp_path):
    await open_and_close(tmp_path / "new")
    modes = {path.name: path.stat().st_mode & 0o777 for path in (tmp_path / "new").iterdir()}
    assert modes == {KEY_FILE: 0o600, DATABASE_FILE: 0o600}


@pytest.mark.parametrize(
    ("key", "named"), [(None, "missing"), ("ab" * 32, "wrong key"), ("", "damaged")]
)
async def test_a_bad_key_is_named_and_changes_nothing(tmp_path, database_url, key, named):
    await open_and_close(tmp_path, database_url)
    (tmp_path / KEY_FILE).unlink()
    if key is not None:
        (tmp_path / KEY_FILE).write_text(key)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    with pytest.raises(UserError, match=named):
        await open_and_close(tmp_path, database_url)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


async def test_looking_creates_nothing(tmp_path, database_url):
    with pytest.raises(NotReadyError):
        await open_and_close(tmp_path / "none", database_url, create=False)
    assert list(tmp_path.iterdir()) == []


async def test_a_file_that_is_no_database_is_reported_and_kept(tmp_path):
    (tmp_path / DATABASE_FILE).write_text("my shopping list\n" * 99)
    with pytest.raises(StorageError, match="not a database"):
        await open_and_close(tmp_path)
    assert (tmp_path / DATABASE_FILE).read_text().startswith("my shopping")


async def test_a_newer_versions_database_is_refused(storage, tmp_path, database_url):
    async with storage.write() as db:
        await db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UserError, match="newer version"):
        await open_and_close(tmp_path, database_url)


async def test_a_failed_transaction_leaves_no_job_and_wakes_nobody(storage):
    woken = []
    storage.on_jobs = lambda *job: woken.append(job)

    async def fail(db):
        await outbox.enqueue(db, [notice(1, "lost")], NOW)
        raise LookupError

    with pytest.raises(LookupError):
        await storage.insist(fail)
    await storage.insist(lambda db: outbox.enqueue(db, [notice(2, "kept")], NOW))

    async with storage.read() as db:
        assert await outbox.waiting(db) == woken == [(2, JobKind.NOTICE)]


async def test_a_job_taken_up_twice_keeps_its_nonce_and_knows_it_was_tried(storage):
    async with storage.write() as db:
        await outbox.enqueue(db, [notice(1, "hello")], NOW)
        first, second = [await outbox.claim(db, 1, [JobKind.NOTICE], NOW) for _ in range(2)]

    assert (first.first_tried_at, second.first_tried_at) == (None, NOW)
    assert first.nonce == second.nonce
    assert len(first.nonce) <= 25


async def test_settings_are_saved_and_their_changes_logged(storage):
    store = await SettingsStore.load(storage)
    await store.update(1, 7, NOW, lambda old: old.changed(mode="observe", allowed={"noob"}))
    await store.update(1, 8, NOW, lambda old: old.changed(allowed={"noob", "scrub"}))

    reloaded = await SettingsStore.load(storage)
    assert reloaded.get(1).allowed == {"noob", "scrub"}
    assert reloaded.get(2).mode == "warn"
    assert [(c.actor_id, c.setting, c.before, c.after) for c in await reloaded.log(1, 10)] == [
        (8, "allowed", [], ["scrub"]),
        (7, "allowed", [], ["noob"]),
        (7, "mode", "warn", "observe"),
    ]
