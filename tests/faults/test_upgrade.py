"""A database from every released schema opens whole. `make_database` saves the newest."""

import shutil

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import LargeBinary, select

from bot.paths import DATABASE_FILE, KEY_FILE
from bot.storage import incidents, open_storage, tables
from bot.storage.schema import REVISION
from bot.storage.settings import SettingsStore
from tests.faults.make_database import APPEAL, BLOCKED, DATABASES, KEY, RAID
from tests.faults.records import INSULT


@pytest.fixture(params=sorted(DATABASES.glob("*.sqlite")), ids=lambda path: path.stem)
async def storage(request, tmp_path):
    shutil.copy(request.param, tmp_path / DATABASE_FILE)
    (tmp_path / KEY_FILE).write_text(KEY)
    async with open_storage(tmp_path) as opened:
        yield opened


def test_the_newest_schema_has_a_database():
    assert (DATABASES / f"{REVISION}.sqlite").exists()


async def test_it_migrates_to_the_present_schema(storage):
    async with storage.read() as db:
        differences = await db.connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), tables.metadata)
        )
    assert differences == []


async def test_every_encrypted_value_can_be_read(storage):
    async with storage.read() as db:
        sealed = [
            value
            for table in tables.metadata.sorted_tables
            for column in table.c
            if isinstance(column.type, LargeBinary) and not column.name.endswith("_hash")
            for value in (await db.execute(select(column).where(column.is_not(None)))).scalars()
        ]
    assert len(sealed) > RAID
    assert all(storage.cipher.decrypt(value) for value in sealed)


async def test_incidents_histories_and_settings_survive(storage):
    async with storage.read() as db:
        appealed, upheld, *raid = await incidents.find(db)
        history = await incidents.history(db, appealed.id)
        opted_out = (await db.execute(select(tables.dm_opt_outs))).scalars().all()
        digest = storage.cipher.digest(upheld.guild_id, "idiot")
        with_word = select(tables.incident_words).filter_by(word_hash=digest)
        found = {row.incident_id for row in await db.execute(with_word)}
    assert (appealed.status, upheld.status) == ("appealed", "upheld")
    assert appealed.text == INSULT
    assert "idiot" in [word.text for word in appealed.words]
    assert found == {appealed.id, upheld.id}
    assert [event.note for event in history] == [APPEAL]
    assert opted_out == [upheld.member_id]
    assert [one.burst_id for one in raid] == [1] * RAID
    assert (await SettingsStore.load(storage)).get(upheld.guild_id).blocked == {BLOCKED}
