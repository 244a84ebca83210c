import random

import pytest
from sqlalchemy import select

from bot.storage import erasure, incidents, open_storage, retention, tables
from bot.storage.member_data import Person
from bot.storage.settings import SettingsStore
from tests.bot.seeding import NEW_YEAR, seed

MEMBERS = [2**60 + 2**20 * n + 12345 for n in range(20)]


@pytest.mark.parametrize("large", [False, True])
async def test_no_stale_copy_outlives_an_erasure(tmp_path, large):
    rng = random.Random(0)
    async with open_storage(tmp_path) as storage:
        # Rows that grow make SQLite move their neighbours, which is what leaves copies behind.
        for _ in range(25):
            described = [
                {"member_id": rng.choice(MEMBERS), "text": "x " * rng.randrange(100) + "idiot"}
                for _ in range(40)
            ]
            ids = [one.id for one in await seed(storage, 1, *described)]
            async with storage.write() as db:
                await incidents.update(db, ids, decided_by=2**61, decided_at=NEW_YEAR)
        gone = MEMBERS[:5]
        async with storage.read() as db:
            theirs = select(tables.incidents.c.content).where(
                tables.incidents.c.member_id.in_(gone)
            )
            traces = [sealed[:24] for sealed in (await db.execute(theirs)).scalars()]
        for member_id in gone:
            person = Person(member_id, None)
            erased = await erasure.erase(storage, person, NEW_YEAR, 1000 if large else None)
            assert erased.scrubbed is not large
        if large:
            await retention.sweep(storage, await SettingsStore.load(storage), bool, 30, NEW_YEAR)
        on_disk = b"".join(path.read_bytes() for path in tmp_path.glob("reconsider.db*"))
    assert [one for one in (*traces, *(m.to_bytes(8) for m in gone)) if one in on_disk] == []
    assert MEMBERS[-1].to_bytes(8) in on_disk
