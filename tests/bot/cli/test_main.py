import subprocess
import sys

import pytest

from bot.cli import check
from bot.cli.main import COMMANDS


def test_help_loads_no_heavy_library():
    script = "import sys; from bot.cli.main import build; build(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "discord", "sqlalchemy", "numpy", "matplotlib"} & set(modules)


def test_help_lists_every_command_and_the_exit_codes(cli):
    code, out, _ = cli("--help")
    assert code == 0
    assert all(f" {name} " in out for name in COMMANDS)
    assert "Exit codes" in out


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(cli, name):
    code, out, _ = cli(name, "-h")
    assert code == 0
    assert f"reconsider {name}" in out


def test_wrong_usage_exits_with_2(cli):
    assert cli("scan", "a.txt", "--format", "xml").code == 2


def test_a_fault_is_one_line_with_no_escape_sequence(cli):
    code, out, err = cli("scan", "absent\x1b[2J.txt")
    assert (code, out) == (1, "")
    assert err == "Error: Cannot read absent\ufffd[2J.txt: No such file or directory.\n"


@pytest.mark.parametrize(
    ("raised", "code", "message"),
    [
        (ModuleNotFoundError(name="sklearn.metrics"), 1, 'pip install "reconsider-bot[train]"'),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_a_missing_extra_and_ctrl_c_give_no_traceback(cli, monkeypatch, raised, code, message):
    def fail(**_):
        raise raised

    monkeypatch.setattr(check, "load_classifier", fail)
    result = cli("check", "hello")
    assert result.code == code
    assert message in result.err
