import asyncio
import re

import pytest

from bot.paths import DATABASE_FILE, KEY_FILE
from bot.storage import open_storage
from detector import DetectorError
from tests.loopback import Discord, redirected

pytestmark = pytest.mark.usefixtures("loaded")


@pytest.fixture
async def discord():
    async with Discord() as discord:
        with redirected(discord.url):
            yield discord


@pytest.fixture
def doctor(cli, discord, monkeypatch):
    """Return the exit code, and each check's line by its name."""
    monkeypatch.setenv("DISCORD_TOKEN", discord.token)

    async def run(*arguments):
        code, out, err = await asyncio.to_thread(cli, "doctor", *arguments)
        assert err == ""
        assert discord.token not in out
        rows = re.findall(r"^(ok|note|FAIL) +(.{11})(.*)", out, re.MULTILINE)
        return code, {part.strip(): f"{status}: {detail}" for status, part, detail in rows}

    return run


@pytest.fixture
async def data(tmp_path):
    async with open_storage(tmp_path / "data"):
        pass
    return tmp_path / "data"


def failed(findings):
    return [part for part, line in findings.items() if line.startswith("FAIL")]


async def test_a_new_install_is_ready_and_nothing_is_created(doctor, discord, tmp_path):
    code, findings = await doctor()
    assert (code, failed(findings)) == (0, [])
    assert "oauth2/authorize" in findings["Token"]
    assert findings["Database"].startswith("note")
    assert not list(tmp_path.iterdir())
    assert not discord.gateway.connections


@pytest.mark.usefixtures("data")
async def test_a_working_install_passes_every_check(doctor):
    code, findings = await doctor()
    assert code == 0
    assert len(findings) == 7
    assert all(line.startswith("ok") for line in findings.values())


@pytest.mark.parametrize("token", ["", "not.the.token", "two\nlines"])
async def test_a_missing_or_bad_token(doctor, monkeypatch, token):
    monkeypatch.setenv("DISCORD_TOKEN", token)
    code, findings = await doctor()
    assert (code, failed(findings)) == (1, ["Token"])
    assert "DISCORD_TOKEN" in findings["Token"]


async def test_the_intent_is_off(doctor, discord):
    discord.message_content = False
    code, findings = await doctor()
    assert (code, failed(findings)) == (1, ["Intent"])
    assert "Message Content" in findings["Intent"]


async def test_discord_cannot_be_reached(doctor, discord):
    await discord.__aexit__()
    _, findings = await doctor()
    assert "Cannot reach Discord" in findings["Token"]


async def test_a_bad_config_is_named_and_the_rest_is_still_checked(doctor, tmp_path):
    (tmp_path / "mine.toml").write_text("[dms]\ncooldown = 1\n")
    code, findings = await doctor("--config", "mine.toml")
    assert (code, failed(findings)) == (1, ["Config"])
    assert "dms.cooldown" in findings["Config"]
    assert findings["Models"].startswith("ok")


@pytest.mark.parametrize(
    ("damage", "part", "advice"),
    [
        (lambda data: (data / KEY_FILE).unlink(), "Database", "is missing"),
        (lambda data: (data / KEY_FILE).write_text("ab" * 32), "Database", "wrong key"),
        (lambda data: (data / KEY_FILE).write_text("oops"), "Key", "backup"),
        (lambda data: (data / KEY_FILE).chmod(0o644), "Key", "chmod 600"),
        (
            lambda data: (data / DATABASE_FILE).write_text("oops" * 999),
            "Database",
            "not a database",
        ),
    ],
)
async def test_a_damaged_key_or_database(doctor, data, damage, part, advice):
    damage(data)
    code, findings = await doctor()
    assert code == 1
    assert part in failed(findings)
    assert advice in findings[part]


async def test_a_data_folder_that_cannot_be_made(doctor, tmp_path):
    (tmp_path / "data").touch()
    _, findings = await doctor()
    assert "RECONSIDER_HOME" in findings["Database"]


async def test_models_that_do_not_load(doctor, detector, monkeypatch):
    def corrupt(**_):
        raise DetectorError("The weights are damaged.")

    monkeypatch.setattr(type(detector), "load", corrupt)
    code, findings = await doctor()
    assert (code, findings["Models"]) == (1, "FAIL: The weights are damaged.")
