import asyncio
import csv
import io
import json
import os
import subprocess
import sys

import pytest

from bot.storage import open_storage, search
from detector import Category
from tests.bot.seeding import seed

HOSTILE = "=1+1 \x1b[2J[red]\nyou idiot"


@pytest.fixture
def add(tmp_path):
    async def save(guild_id, described):
        async with open_storage(tmp_path / "data") as storage:
            await seed(storage, guild_id, *described)

    return lambda guild_id, *described: asyncio.run(save(guild_id, described))


def test_list_and_show_filter_and_keep_text_inert(cli, add):
    add(1, {"text": HOSTILE}, {"text": "all vermin", "category": Category.HATE, "member_id": 5})
    listing = cli("incidents").out
    assert listing.index("#2") < listing.index("#1")
    for out in (listing, cli("incidents", "show", 1).out):
        assert "[red]" in out
        assert "\x1b" not in out
    for options in (["--category", "HATE"], ["--word", "Vermin"], ["--member", 5], ["--limit", 1]):
        out = cli("incidents", "list", *options).out
        assert ("#2" in out, "#1" in out) == (True, False), options
    assert "No incidents match" in cli("incidents", "list", "--since", "2030-01-01").err


def test_faults_are_one_line(cli, add, tmp_path):
    assert "no database" in cli("incidents").err
    add(1, {})
    add(2, {})
    (tmp_path / "kept.csv").write_text("mine")
    for arguments, expected in [
        (["list"], "--server. These have incidents: 1, 2"),
        (["list", "--server", 3], "These have incidents"),
        (["list", "--server", 1, "--until", "soon"], "year-month-day"),
        (["show", 9], "no incident #9"),
        (["export", "--server", 1, "-o", "kept.csv"], "already exists"),
        (["export", "--server", 1, "-o", "missing/out.csv"], "Cannot write"),
    ]:
        result = cli("incidents", *arguments)
        assert (result.code, result.err.count("\n")) == (1, 1)
        assert expected in result.err
    assert (tmp_path / "kept.csv").read_text() == "mine"


def test_export_streams_every_match_of_one_server(cli, add, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "BATCH", 3)
    add(1, *[{"text": HOSTILE}] * 10)
    add(2, {})
    out = cli("incidents", "export", "--server", 1).out
    rows = list(csv.DictReader(io.StringIO(out.lstrip("\ufeff"), newline="")))
    assert [row["text"] for row in rows] == [f"'{HOSTILE}"] * 10
    assert cli("incidents", "export", "--server", 1, "-o", "out.JSON").code == 0
    assert [one["text"] for one in json.loads((tmp_path / "out.JSON").read_text())] == [
        HOSTILE
    ] * 10
    assert os.name == "nt" or (tmp_path / "out.JSON").stat().st_mode & 0o077 == 0


def test_the_operator_answers_a_banned_members_request(cli, add):
    add(1, {"member_id": 5}, {"member_id": 6})
    add(2, {"member_id": 5})
    assert len(json.loads(cli("incidents", "member", 5).out)["incidents"]) == 2
    assert cli("incidents", "erase", 5, piped="n\n").code == 1
    assert "erased: 2" in cli("incidents", "erase", 5, "--yes").out
    assert [
        one["member_id"] for one in json.loads(cli("incidents", "export", "--format", "json").out)
    ] == ["6"]


def test_it_loads_neither_torch_nor_discord(cli, add):
    add(1, {})
    program = (
        "import atexit, sys; from bot.cli.main import main;"
        "atexit.register(lambda: print({'torch', 'discord', 'matplotlib'} & set(sys.modules)));"
        "main()"
    )
    command = [sys.executable, "-c", program, "incidents", "list", "--word", "idiot"]
    out = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert out.endswith("you idiot\nset()\n")
