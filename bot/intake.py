"""A message's way from the queue, through the detector and the policy, to a saved incident."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from bot.config import Config
from bot.health import Counters
from bot.moderation.incidents import Incident
from bot.moderation.policy import Finding, in_channel, is_exempt, judge, rules_for
from bot.moderation.posts import Deletion, Post
from bot.moderation.settings import Mode
from bot.progress import Progress
from bot.scoring import FairQueue, Item, Scorer
from bot.storage import Storage, recording, reports
from bot.storage.settings import SettingsStore
from bot.storage.totals import Metric
from bot.workers import Worker, log_fault
from detector import Action

REMEMBERED_MESSAGES = 20_000
SAVE_PROGRESS_SECONDS = 120.0
_ROOM_POLL_SECONDS = 0.05
_OVERLOAD_LOG_INTERVAL = timedelta(minutes=1)

log = logging.getLogger(__name__)


@dataclass
class Intake:
    """Reads posts in batches. A harmless new message never touches the database."""

    config: Config
    storage: Storage
    settings: SettingsStore
    scorer: Scorer
    progress: Progress
    counters: Counters
    now: Callable[[], datetime]

    def __post_init__(self) -> None:
        self.queue = FairQueue(self.config.detector.queue_size)
        self._seen: OrderedDict[tuple[int, bool], int] = OrderedDict()
        self._reader = Worker("Reading messages", self._read)
        self._saver = Worker("Saving counts", self.progress.save)
        self._overload_logged: datetime | None = None
        self._catching_up: set[int] = set()
        self._closed = False

    def submit(self, item: Item) -> None:
        """Queue a post or a deletion. It never waits; under overload it skips and counts."""
        if self._closed or (isinstance(item, Post) and not self._worth_reading(item)):
            return
        if isinstance(dropped := self.queue.put(item), Post):
            self._skip(dropped.guild_id)
            self._log_overload()
        self._reader.wake()

    def sheds(self, guild_id: int) -> bool:
        """Whether a server's next message has no room. If so, it is counted as skipped."""
        if self._closed or not self.queue.refuses(guild_id):
            return False
        self._skip(guild_id)
        self._log_overload()
        return True

    async def submit_missed(self, guild_id: int, posts: list[Post]) -> None:
        """Queue a server's gap, which stays open until they have been read."""
        for post in posts:
            # History can wait, so it leaves half of the queue to live messages, which cannot.
            while self._is_crowded(guild_id):  # noqa: ASYNC110
                await asyncio.sleep(_ROOM_POLL_SECONDS)
            self.submit(post)
        if self._closed:
            return
        if self.queue.holds(guild_id):
            self._catching_up.add(guild_id)
        else:
            self.progress.close_gap(guild_id)

    async def report(self, post: Post, reporter_id: int, note: str | None) -> Incident:
        """Put a member's report before the moderators, whatever the detector thinks."""
        settings = in_channel(self.settings.get(post.guild_id), post.channels)
        texts = [passage.text for passage in post.passages]
        finding = judge(post, await self.scorer.analyze(texts, rules_for(settings)), settings)
        async with self.storage.write() as db:
            return await reports.file(db, finding, settings, reporter_id, note, self.now())

    async def drain(self) -> None:
        """Take nothing more, and finish what is queued."""
        self._closed = True
        await self._reader.join()

    async def stop(self) -> None:
        """Stop at once. What is still queued is read by the next start's catch-up."""
        self._closed = True
        await self._reader.stop()
        await self._saver.stop()

    def _is_crowded(self, guild_id: int) -> bool:
        half_full = 2 * len(self.queue) >= self.config.detector.queue_size
        return half_full and self.queue.holds(guild_id) and not self._closed

    def _worth_reading(self, post: Post) -> bool:
        settings = self.settings.get(post.guild_id)
        if is_exempt(settings, post):
            if settings.mode is Mode.PAUSED:
                self._pass(post)
            return False
        key, version = (post.message_id, post.is_title), hash(post.passages)
        if key in self._seen and (not post.edited or self._seen[key] == version):
            return False
        self._seen[key] = version
        if len(self._seen) > REMEMBERED_MESSAGES:
            self._seen.popitem(last=False)
        return True

    async def _read(self) -> None:
        while batch := self.queue.take():
            if news := await self._judge(batch):
                await self._record(news)
            for item in batch:
                if isinstance(item, Post):
                    self._pass(item)
            for guild_id in [one for one in self._catching_up if not self.queue.holds(one)]:
                self._catching_up.remove(guild_id)
                self.progress.close_gap(guild_id)
            if news:
                # Otherwise a catch-up after a crash could bring back an erased incident.
                self._saver.wake()

    async def _judge(self, batch: list[Item]) -> list[Finding | Deletion]:
        """The items that may change an incident, in their order."""
        posts = [item for item in batch if isinstance(item, Post)]
        places = {(post.guild_id, post.channels) for post in posts}
        local = {place: in_channel(self.settings.get(place[0]), place[1]) for place in places}
        rules = {place: rules_for(settings) for place, settings in local.items()}
        analyses = iter(
            await self.scorer.analyze_each(
                [passage.text for post in posts for passage in post.passages],
                [rules[post.guild_id, post.channels] for post in posts for _ in post.passages],
            )
        )
        news: list[Finding | Deletion] = []
        now = self.now()
        for item in batch:
            if isinstance(item, Deletion):
                news.append(item)
                continue
            own = [one for one in islice(analyses, len(item.passages)) if one is not None]
            if len(own) < len(item.passages):
                self.counters.detector_errors += 1
                self._skip(item.guild_id)
                continue
            self.counters.scored += 1
            self.progress.count(item.guild_id, now, Metric.READ)
            finding = judge(item, own, local[item.guild_id, item.channels])
            if item.edited or finding.action is not Action.NONE:
                news.append(finding)
        return news

    async def _record(self, news: list[Finding | Deletion]) -> None:
        try:
            self.counters.incidents_saved += await self.storage.insist(
                lambda db: recording.record(
                    db, news, self.settings.get, self.config.dms, self.now()
                )
            )
        except Exception as error:
            # One item that cannot be saved must not take its batch with it.
            if len(news) > 1:
                await self._record(news[: len(news) // 2])
                await self._record(news[len(news) // 2 :])
                return
            log_fault("Saving an incident", error)
            if isinstance(news[0], Finding):
                self._skip(news[0].post.guild_id)

    def _pass(self, post: Post) -> None:
        if not post.is_title:
            self.progress.advance(post.guild_id, post.message_id)
        self._saver.wake_in(SAVE_PROGRESS_SECONDS)

    def _skip(self, guild_id: int) -> None:
        self.counters.skipped += 1
        self.progress.count(guild_id, self.now(), Metric.SKIPPED)

    def _log_overload(self) -> None:
        now = self.now()
        if self._overload_logged is None or now - self._overload_logged > _OVERLOAD_LOG_INTERVAL:
            self._overload_logged = now
            log.warning(
                "The queue is full: skipping the busiest server's messages (%d so far).",
                self.counters.skipped,
            )
