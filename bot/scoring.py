"""A bounded queue that is fair between servers, and inference off the event loop."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from bot.moderation.posts import Deletion, Post
from bot.workers import log_fault
from detector import Analysis, Rules

if TYPE_CHECKING:
    from detector import Detector

# Larger batches waste less on padding, but hold up other servers and /check for longer.
BATCH_ITEMS = 1024
BATCH_CHARACTERS = 100_000

Item = Post | Deletion


class FairQueue:
    """One line for each server, served in turn. When it is full, the longest line pays."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._lines: OrderedDict[int, deque[Item]] = OrderedDict()
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def holds(self, guild_id: int) -> bool:
        """Whether a server has anything waiting."""
        return guild_id in self._lines

    def refuses(self, guild_id: int) -> bool:
        """Whether the queue is full and a server already has its share of it."""
        own = len(self._lines.get(guild_id, ()))
        return self._size >= self._capacity and own * len(self._lines) >= self._capacity

    def put(self, item: Item) -> Item | None:
        """Add an item, and return the one that had to go, if any."""
        dropped = None
        if self._size >= self._capacity:
            # Checked first, so that a flooding server costs no search.
            if self.refuses(item.guild_id):
                return item
            own = len(self._lines.get(item.guild_id, ()))
            longest = max(self._lines.values(), key=len)
            if len(longest) <= max(own, 1):
                return item
            dropped = longest.pop()
            self._size -= 1
        self._lines.setdefault(item.guild_id, deque()).append(item)
        self._size += 1
        return dropped

    def take(self) -> list[Item]:
        """The next batch. Each server's items keep their order."""
        batch: list[Item] = []
        characters = 0
        while self._lines and len(batch) < BATCH_ITEMS and characters < BATCH_CHARACTERS:
            guild_id, line = next(iter(self._lines.items()))
            batch.append(item := line.popleft())
            if isinstance(item, Post):
                characters += sum(len(passage.text) for passage in item.passages)
            if line:
                self._lines.move_to_end(guild_id)
            else:
                del self._lines[guild_id]
        self._size -= len(batch)
        return batch


class Scorer:
    """The detector on its one thread."""

    def __init__(self, detector: "Detector") -> None:
        self._detector = detector
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="inference")

    async def analyze(self, texts: Sequence[str], rules: Rules | Sequence[Rules]) -> list[Analysis]:
        """Analyse texts once the batch that is under way is done."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self._detector.analyze, texts, rules)

    async def analyze_each(
        self, texts: Sequence[str], rules: Sequence[Rules]
    ) -> Sequence[Analysis | None]:
        """Like `analyze`, but a text that breaks the detector gives None and spares the rest."""
        faults: list[Exception] = []

        async def bisect(start: int, end: int) -> Sequence[Analysis | None]:
            try:
                return await self.analyze(texts[start:end], rules[start:end])
            except Exception as error:
                if end - start == 1:
                    faults.append(error)
                    return [None]
            middle = (start + end) // 2
            return [*await bisect(start, middle), *await bisect(middle, end)]

        analyses = await bisect(0, len(texts)) if texts else []
        if faults:
            log_fault(f"The detector, on {len(faults)} of {len(texts)} texts,", faults[0])
        return analyses

    async def is_protected(self, term: str) -> bool:
        """Whether a term is a possible slur or an identity term."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self._detector.is_protected, term)

    def close(self) -> None:
        """Let the thread end."""
        self._thread.shutdown(wait=False, cancel_futures=True)
