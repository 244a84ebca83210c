"""`reconsider run` in a real process that starts at once, since its imports are already done."""

import multiprocessing
import os
import signal
import sys
from contextlib import contextmanager
from unittest.mock import patch

from tests.loopback import redirected, until
from tests.loopback.process import environment

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["pytest", "tests.faults.preloaded"])


def _run(variables, log):
    from bot.cli.main import main
    from tests.faults.preloaded import detector

    os.environ.clear()
    os.environ.update(variables)
    os.chdir(variables["RECONSIDER_HOME"])
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), sys.stderr.fileno())
    sys.argv = ["reconsider", "run"]
    with (
        redirected(variables["LOOPBACK_URL"]),
        patch.object(type(detector), "load", lambda **_: detector),
        patch("bot.gateway.client.GUILD_READY_SECONDS", 0.05),
    ):
        main()


class Forked:
    """A running bot. Its log is `bot.log` in its data folder."""

    def __init__(self, discord, folder, env):
        self._log = folder / "bot.log"
        self._log.write_text("")
        variables = environment(discord, folder) | env
        self.process = _context.Process(target=_run, args=(variables, self._log), daemon=True)
        self.process.start()

    @property
    def output(self):
        return self._log.read_text()

    async def ready(self):
        await until(lambda: "is reading" in self.output or not self.process.is_alive())
        assert self.process.is_alive()

    async def stop(self):
        """Send SIGTERM, and return the exit code."""
        os.kill(self.process.pid, signal.SIGTERM)
        await until(lambda: not self.process.is_alive())
        return self.process.exitcode


@contextmanager
def forked(discord, folder, **env):
    """Start a bot, and end it with SIGKILL."""
    bot = Forked(discord, folder, env)
    try:
        yield bot
    except Exception as error:
        error.add_note(f"The bot printed:\n{bot.output[-4000:]}")
        raise
    finally:
        bot.process.kill()
        bot.process.join()
