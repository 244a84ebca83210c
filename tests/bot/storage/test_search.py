import random
from datetime import timedelta

from bot.moderation.incidents import Status
from bot.storage import search
from bot.storage.search import Filter
from detector import Category
from tests.bot.seeding import NEW_YEAR, seed

WORDS = ("idiot", "clown", "fool")
STATUSES = (Status.OPEN, Status.UPHELD)


def matches(incident, wanted, word):
    day = incident.created_at.date()
    return (
        wanted.member_id in (None, incident.member_id)
        and wanted.channel_id in (None, incident.channel_id)
        and wanted.category in (None, incident.category or search.REPORT)
        and wanted.status in (None, incident.status)
        and word in (None, *(one.key for one in incident.words))
        and (wanted.since or day) <= day <= (wanted.until or day)
    )


async def test_paging_any_filter_either_way_finds_what_a_scan_finds(storage, monkeypatch):
    monkeypatch.setattr(search, "_WINDOW", 5)
    pick = random.Random(0).choice
    ours = []
    for day in range(6):
        described = [
            {
                "text": pick(WORDS),
                "category": pick([Category.HATE, Category.INSULT, None]),
                "member_id": pick([1, 2, 3]),
                "channel_id": pick([1, 2]),
                "status": pick(STATUSES),
                "created_at": NEW_YEAR + timedelta(days=day),
            }
            for _ in range(20)
        ]
        ours += await seed(storage, 1, *described)
        await seed(storage, 2, *described)

    def maybe(values):
        return pick([None, pick(values)])

    days = sorted({incident.created_at.date() for incident in ours})
    for _ in range(40):
        word, newer = maybe(WORDS), pick([True, False])
        chosen = [maybe(v) for v in ([1, 2, 3], [1, 2], ["hate", search.REPORT], STATUSES)]
        word_hash = word and storage.cipher.digest(1, word)
        wanted = Filter(1, *chosen, word_hash, maybe(days[:3]), maybe(days[3:]))
        seen, beyond = [], None
        async with storage.read() as db:
            while True:
                found = await search.search(db, wanted, 4, beyond, newer=newer)
                seen += [incident.id for incident in found.incidents]
                if (beyond := found.resume) is None:
                    break
        expected = [incident.id for incident in ours if matches(incident, wanted, word)]
        assert seen == sorted(expected, reverse=not newer), wanted
