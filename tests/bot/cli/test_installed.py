"""The installed command does its main job from an empty folder.

`.ci/wheel` runs these again on a wheel, by setting RECONSIDER_EXECUTABLE.
"""

import json
import os
import signal
import subprocess

from tests.loopback import Discord, Process
from tests.loopback.process import EXECUTABLE

COMMAND = os.environ.get("RECONSIDER_EXECUTABLE", EXECUTABLE)
INSULT = "you are a stupid idiot"


def reconsider(folder, *arguments, piped=""):
    result = subprocess.run(
        [COMMAND, *arguments],
        cwd=folder,
        env=os.environ | {"RECONSIDER_HOME": str(folder / "data")},
        input=piped,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_check(tmp_path):
    verdict = json.loads(reconsider(tmp_path, "check", "--json", "--no-slur-check", INSULT))
    assert verdict["action"] == "warn"


def test_try_warns_and_leaves_nothing_behind(tmp_path):
    output = reconsider(tmp_path, "try", "--no-slur-check", piped=f"{INSULT}\n")
    assert "DM to alex" in output
    assert "Uphold" in output
    assert not list(tmp_path.iterdir())


async def test_run_warns_and_keeps_the_incident(tmp_path):
    async with Discord() as discord:
        with Process(discord, tmp_path, "run", executable=COMMAND) as bot:
            await bot.until(lambda: discord.gateway.connections and discord.commands)
            discord.say(INSULT)
            [warning] = await bot.until(discord.dms)
            bot.send_signal(signal.SIGTERM)
            await bot.exit_code()
        assert "idiot" in warning.text
        with Process(discord, tmp_path, "incidents", "list", executable=COMMAND) as listing:
            assert await listing.exit_code() == 0
            assert "idiot" in listing.output
