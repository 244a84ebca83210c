import io
import os
import sys
from typing import NamedTuple
from unittest.mock import patch

import pytest

from bot.cli.main import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run `reconsider` in this process, in an empty folder and with an empty data folder."""
    monkeypatch.chdir(tmp_path)
    for name in ("DISCORD_TOKEN", "RECONSIDER_DATABASE_URL", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("RECONSIDER_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("COLUMNS", "200")

    def run(*arguments, piped=""):
        monkeypatch.setattr(sys, "argv", ["reconsider", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(piped))
        capsys.readouterr()
        with patch.dict(os.environ), pytest.raises(SystemExit) as stopped:
            main()
        return Result(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def loaded(detector, monkeypatch):
    """Commands get the session's detector instead of loading it again."""
    # Asking fetches DistilBERT now, so that no download shows in a command's output.
    assert detector.slur_check_problem is None
    monkeypatch.setattr(type(detector), "load", lambda **_: detector)
