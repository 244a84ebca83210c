"""Background work that runs only while there is something to do."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable

from bot.errors import UserError

RETRY_SECONDS = 30.0

log = logging.getLogger(__name__)


class Worker:
    """Runs `work` on demand, never twice at once. It may return the seconds to its next run."""

    def __init__(self, name: str, work: Callable[[], Awaitable[float | None]]) -> None:
        self._name = name
        self._work = work
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._wanted = False
        self._stopped = False

    @property
    def busy(self) -> bool:
        """Whether a run is under way."""
        return self._task is not None and not self._task.done()

    def wake(self) -> None:
        """Run now, or once more after the run that is under way."""
        self._wanted = True
        if not (self.busy or self._stopped):
            self._task = asyncio.create_task(self._run(), name=self._name)

    def wake_in(self, seconds: float) -> None:
        """Run later, unless a later run is already planned."""
        if self._timer is None and not self._stopped:
            self._timer = asyncio.get_running_loop().call_later(seconds, self._ring)

    async def join(self) -> None:
        """Wait for the run that is under way."""
        if self._task is not None:
            await asyncio.wait([self._task])

    async def stop(self) -> None:
        """Cancel what is running or planned, for good."""
        self._stopped = True
        self._unplan()
        if self._task is not None:
            self._task.cancel()
        await self.join()

    def _ring(self) -> None:
        self._timer = None
        self.wake()

    def _unplan(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    async def _run(self) -> None:
        while self._wanted:
            self._wanted = False
            self._unplan()
            try:
                delay = await self._work()
            except Exception as error:
                log_fault(self._name, error)
                delay = RETRY_SECONDS
            if delay is not None:
                self.wake_in(delay)


def log_fault(doing: str, error: BaseException) -> None:
    """Log a failure without the message of an unforeseen one, which may quote a member."""
    if isinstance(error, UserError):
        log.error("%s failed. %s", doing, error)
    else:
        frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
        log.error("%s failed with %s:\n%s", doing, type(error).__name__, frames)
