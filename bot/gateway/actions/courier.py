"""Works through the outbox, in lanes, so that one slow channel holds up nothing else."""

import logging
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

import discord
from discord.utils import utcnow

from bot.gateway.actions import enforcing, messaging, posting, tracing
from bot.gateway.actions.errand import Errand, NotNowError
from bot.gateway.faults import REQUEST_FAULTS, describe_fault, is_passing
from bot.moderation.incidents import DmState, Incident
from bot.moderation.jobs import Attempt, JobKind
from bot.storage import Session, StorageError, dms, incidents, outbox
from bot.workers import Worker, log_fault

if TYPE_CHECKING:
    from bot.gateway.client import Client

FIRST_RETRY_SECONDS = 1.0
LAST_RETRY_SECONDS = 600.0
JOB_LIFETIME = timedelta(days=30)
POLL_SECONDS = 1.0
"""How often to look for jobs that another process's DM clicks have left."""

Lane = tuple[JobKind, ...]

_LANES: tuple[Lane, ...] = (
    (JobKind.WARN, JobKind.UPDATE_DM, JobKind.TELL_OUTCOME),
    (JobKind.CARD, JobKind.BURST_CARD, JobKind.DELETE_CARD, JobKind.NOTICE, JobKind.GREET),
    (JobKind.REMOVE, JobKind.TRACE_DELETION),
    (JobKind.TIME_OUT, JobKind.LIFT_TIMEOUT),
)
_FOR_INCIDENT: dict[JobKind, Callable[[Errand, Incident], Awaitable[None]]] = {
    JobKind.WARN: messaging.warn,
    JobKind.UPDATE_DM: messaging.update_dm,
    JobKind.TELL_OUTCOME: messaging.tell_outcome,
    JobKind.CARD: posting.card,
    JobKind.REMOVE: enforcing.remove,
    JobKind.TRACE_DELETION: tracing.trace_deletion,
    JobKind.TIME_OUT: enforcing.time_out,
    JobKind.LIFT_TIMEOUT: enforcing.lift_timeout,
}
_FOR_SERVER: dict[JobKind, Callable[[Errand], Awaitable[None]]] = {
    JobKind.BURST_CARD: posting.burst_card,
    JobKind.DELETE_CARD: posting.delete_card,
    JobKind.NOTICE: posting.notice,
    JobKind.GREET: posting.greet,
}

log = logging.getLogger(__name__)


class Courier:
    """Runs the jobs of this process's servers. A job is deleted only after it is done."""

    def __init__(self, client: "Client") -> None:
        self._client = client
        self._workers: dict[tuple[int, Lane], Worker] = {}
        self._finder = Worker("Looking for pending actions", self._find)

    def wake(self, guild_id: int, kind: JobKind) -> None:
        """Start on a server's jobs. Another process's, or an absent server's, are left to wait."""
        if self._guild(guild_id):
            key = (guild_id, next(lane for lane in _LANES if kind in lane))
            if key not in self._workers:
                self._workers[key] = Worker("Sending to Discord", partial(self._work, *key))
            self._workers[key].wake()

    def resume(self) -> None:
        """Take up whatever an earlier run, or an outage, left."""
        self._finder.wake()

    async def drain(self) -> None:
        """Wait until no job is due."""
        while busy := [worker for worker in self._workers.values() if worker.busy]:
            await busy[0].join()

    async def stop(self) -> None:
        """Stop at once; the jobs stay in the outbox."""
        await self._finder.stop()
        while self._workers:
            await self._workers.popitem()[1].stop()

    def _guild(self, guild_id: int) -> discord.Guild | None:
        guild = self._client.get_guild(guild_id)
        return guild if guild and not guild.unavailable and guild.me else None

    async def _find(self) -> float | None:
        async with self._client.storage.read() as db:
            waiting = await outbox.waiting(db)
            self._client.dm_pause = await dms.get_pause(db)
        for guild_id, kind in waiting:
            self.wake(guild_id, kind)
        return POLL_SECONDS if self._client.config.gateway.is_partial else None

    async def _work(self, guild_id: int, lane: Lane) -> float | None:
        storage = self._client.storage
        attempt, retry_at = None, None
        while True:
            step = partial(self._advance, guild_id, lane, attempt, retry_at)
            attempt, incident, due_at = await storage.insist(step)
            if attempt is None:
                return max((due_at - utcnow()).total_seconds(), 0.001) if due_at else None
            retry_at = await self._try(attempt, incident)

    async def _advance(
        self,
        guild_id: int,
        lane: Lane,
        last: Attempt | None,
        retry_at: datetime | None,
        db: Session,
    ) -> tuple[Attempt | None, Incident | None, datetime | None]:
        """Put one job down and take up the next, or say when one will be due."""
        if last and retry_at:
            await outbox.postpone(db, last, retry_at)
        elif last:
            await outbox.finish(db, last)
        if not self._guild(guild_id):
            return None, None, None
        if (attempt := await outbox.claim(db, guild_id, lane, utcnow())) is None:
            return None, None, await outbox.next_due(db, guild_id, lane)
        incident_id = attempt.job.incident_id
        return (
            attempt,
            await incidents.get(db, guild_id, incident_id) if incident_id else None,
            None,
        )

    async def _try(self, attempt: Attempt, incident: Incident | None) -> datetime | None:
        """Do a job; the result is when to try again, if it failed for a passing reason."""
        try:
            await self._do(attempt, incident)
        except NotNowError:
            return _retry_at(attempt, LAST_RETRY_SECONDS)
        except (*REQUEST_FAULTS, StorageError) as error:
            return _after_fault(attempt, error)
        except Exception as error:
            log_fault(f"A {attempt.job.kind} job", error)
            if incident and attempt.job.kind is JobKind.WARN:
                settle = partial(dms.settle, incident=incident, state=DmState.UNKNOWN, now=utcnow())
                await self._client.storage.insist(settle)
        return None

    async def _do(self, attempt: Attempt, incident: Incident | None) -> None:
        if (guild := self._guild(attempt.job.guild_id)) is None:
            raise NotNowError
        errand = Errand(self._client, guild, attempt)
        if attempt.job.kind in _FOR_SERVER:
            await _FOR_SERVER[attempt.job.kind](errand)
        elif incident:
            await _FOR_INCIDENT[attempt.job.kind](errand, incident)


def _after_fault(attempt: Attempt, error: Exception) -> datetime | None:
    what = f"A {attempt.job.kind} job in server {attempt.job.guild_id}"
    if not is_passing(error):
        log.warning("%s was refused: %s.", what, describe_fault(error))
        return None
    if isinstance(error, discord.RateLimited):
        delay = error.retry_after
    else:
        delay = min(FIRST_RETRY_SECONDS * 2 ** min(attempt.number - 1, 20), LAST_RETRY_SECONDS)
    log.warning("%s failed (%s); trying again in %.0f s.", what, describe_fault(error), delay)
    return _retry_at(attempt, delay)


def _retry_at(attempt: Attempt, seconds: float) -> datetime | None:
    if utcnow() - attempt.created_at > JOB_LIFETIME:
        log.warning("Gave up a %s job in server %d.", attempt.job.kind, attempt.job.guild_id)
        return None
    return utcnow() + timedelta(seconds=seconds)
