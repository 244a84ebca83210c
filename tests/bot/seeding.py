"""Incidents put straight into the database, where a test needs many or exact ones."""

import itertools
from datetime import UTC, datetime

from bot.moderation.policy import Finding
from bot.moderation.posts import Origin, Passage, Post
from bot.storage import incidents, totals
from detector import Action, Analysis, Category, Label, Scores, Word

NEW_YEAR = datetime(2026, 1, 1, tzinfo=UTC)
_message_ids = itertools.count(10**18)


def row(cipher, guild_id, text="you idiot", category=Category.INSULT, name="someone", **columns):
    """A row whose last word is the flagged one. `columns` replaces any of its values."""
    last = text.split()[-1]
    words = (Word(last, text.rindex(last), len(text), last, 1.0),) if category else ()
    scores = Scores(0.9 * (category is Category.HATE), 0.9, 0.9)
    analysis = Analysis(text, Label.OFFENSIVE, Action.WARN, category, scores, words)
    passages = (Passage(Origin.MESSAGE, text),)
    post = Post(guild_id, (7,), next(_message_ids), 8, name, passages, NEW_YEAR)
    finding = Finding(post, Origin.MESSAGE, analysis, Action.WARN)
    return incidents.to_row(cipher, finding, NEW_YEAR) | columns


async def seed(storage, guild_id, *described):
    """Save an incident for each mapping of `row`'s arguments, in order."""
    async with storage.write() as db:
        saved = await incidents.add(db, [row(db.cipher, guild_id, **one) for one in described])
        await totals.add_incidents(db, saved)
    return saved
