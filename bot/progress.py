"""How far each server has been read. It is saved now and then, not for every message."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime

from bot.storage import Storage, guilds, totals
from bot.storage.totals import Metric, Tally


class Progress:
    """Counts of messages read and skipped, and the newest message read."""

    def __init__(self, storage: Storage, read_up_to: dict[int, int]) -> None:
        self._storage = storage
        self._read_up_to = read_up_to
        self._gaps: dict[int, int] = {}
        self._moved: set[int] = set()
        self._counts: Tally = Counter()

    def count(self, guild_id: int, now: datetime, metric: Metric) -> None:
        """Count one message."""
        self._counts[guild_id, now.date(), metric] += 1

    def start(self, guild_id: int, message_id: int) -> None:
        """Give a position to a server that has none."""
        self._read_up_to.setdefault(guild_id, message_id)

    def advance(self, guild_id: int, message_id: int) -> None:
        """Note that a message, and all before it, needs no more reading."""
        if message_id > self._read_up_to.get(guild_id, 0):
            self._read_up_to[guild_id] = message_id
            self._moved.add(guild_id)

    def open_gaps(self, missed: Callable[[int], bool]) -> None:
        """Remember where some servers stood, before live messages move them on."""
        for guild_id, message_id in self._read_up_to.items():
            if missed(guild_id):
                self._gaps.setdefault(guild_id, message_id)

    def gap(self, guild_id: int) -> int | None:
        """The message after which a server has yet to be caught up."""
        return self._gaps.get(guild_id)

    def close_gap(self, guild_id: int) -> None:
        """Let a server's saved position move again."""
        self._gaps.pop(guild_id, None)

    async def save(self) -> None:
        """Write what has changed. If that fails, it is kept for next time."""
        counts, self._counts = self._counts, Counter()
        moved = self._moved - self._gaps.keys()
        self._moved -= moved
        positions = {guild_id: self._read_up_to[guild_id] for guild_id in moved}
        if not (counts or positions):
            return
        try:
            async with self._storage.write() as db:
                await totals.add(db, counts)
                await guilds.save_positions(db, positions)
        except BaseException:
            self._counts.update(counts)
            self._moved |= moved
            raise
