"""Runs the real `reconsider` command, in a process of its own, against the loopback server."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.loopback.waiting import PATIENCE, until

EXECUTABLE = Path(sys.executable).with_name("reconsider")
SITE = Path(__file__).parent / "site"


def environment(discord, folder):
    """Return variables that keep a process to `discord`, and its data to `folder`."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("RECONSIDER_")}
    return inherited | {
        "DISCORD_TOKEN": discord.token,
        "LOOPBACK_URL": discord.url,
        "PYTHONPATH": str(SITE),
        "PYTHONUNBUFFERED": "1",
        "RECONSIDER_HOME": str(folder),
    }


class Process:
    """`with Process(discord, folder, "run") as bot:` starts it, and kills it on the way out."""

    def __init__(self, discord, folder, *arguments, executable=EXECUTABLE, env=None):
        handle, name = tempfile.mkstemp(suffix=".log")
        self._log = Path(name)
        self._child = subprocess.Popen(
            [executable, *map(str, arguments)],
            cwd=folder,
            env=environment(discord, folder) | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=handle,
            stderr=handle,
        )
        os.close(handle)
        self.pid = self._child.pid
        self.send_signal = self._child.send_signal

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        self._child.kill()
        self._child.wait()
        self._final_output = self.output
        self._log.unlink()
        if error:
            error.add_note(f"The process printed:\n{self.output[-4000:]}")

    @property
    def output(self):
        """Standard output and standard error so far."""
        return self._log.read_text("utf-8") if self._log.exists() else self._final_output

    async def until(self, condition, patience=PATIENCE):
        """Wait for `condition`, but fail at once if the process ends first."""
        return await until(condition, patience, unless=lambda: self._child.poll() is not None)

    async def exit_code(self):
        """Wait for the process to end."""
        await until(lambda: self._child.poll() is not None)
        return self._child.returncode
