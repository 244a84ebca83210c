"""The launcher's choices, with pip and the programs that it starts replaced by a recorder."""

import os
import subprocess
import sys

import pytest

import start

PROJECT = "[project.optional-dependencies]\ntest = []\n"


class Machine:
    """Succeeds at every command except those that contain one of `failing`."""

    def __init__(self):
        self.failing = {start.HAS_TORCH}
        self.installs = []

    def call(self, command, **_):
        if command[-1] == start.HAS_TOKEN:
            # The real look-up, in this environment.
            return subprocess.run([sys.executable, *command[1:]], capture_output=True).returncode
        if "venv" in command:
            start.SCRIPTS.mkdir(parents=True, exist_ok=True)
            (start.SCRIPTS / "pip").touch()
        if "install" in command:
            self.installs.append(command[-1])
        return int(any(part in self.failing for part in command))

    def start(self, *arguments):
        with pytest.raises(SystemExit) as stopped:
            start.main(list(arguments))
        return stopped.value.code


@pytest.fixture
def machine(monkeypatch, tmp_path):
    machine = Machine()
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    monkeypatch.setenv("RECONSIDER_HOME", str(tmp_path))
    monkeypatch.setattr(start, "ROOT", tmp_path)
    monkeypatch.setattr(start, "SCRIPTS", tmp_path / "bin")
    monkeypatch.setattr(start, "STAMP", tmp_path / "stamp")
    monkeypatch.setattr(start, "hand_over", lambda *command: sys.exit(command))
    monkeypatch.setattr(start.subprocess, "call", machine.call)
    monkeypatch.setattr(sys, "platform", "linux")
    return machine


NEARBY, INDEX = (source[-1] for source in start.CPU_TORCH_SOURCES)


@pytest.mark.parametrize(
    ("unavailable", "tried"), [((), [NEARBY]), ((NEARBY,), [NEARBY, INDEX])], ids=["near", "index"]
)
def test_a_cpu_torch_comes_first(machine, tmp_path, capsys, unavailable, tried):
    machine.failing |= set(unavailable)
    assert machine.start("test", "-x") == ("pytest", "-x")
    assert machine.installs == [*tried, f"{tmp_path}[test]"]
    assert "several GB" not in capsys.readouterr().err


def test_with_no_cpu_build_it_says_so_and_goes_on(machine, capsys):
    machine.failing |= {NEARBY, INDEX}
    assert machine.start("doctor") == ("reconsider", "doctor")
    assert "several GB" in capsys.readouterr().err


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_elsewhere_the_usual_torch_is_a_cpu_build(machine, monkeypatch, tmp_path, platform):
    monkeypatch.setattr(sys, "platform", platform)
    machine.start("doctor")
    assert machine.installs == [os.fspath(tmp_path)]


def test_it_installs_again_only_after_a_change_and_keeps_the_extras(machine, tmp_path):
    machine.failing.clear()
    machine.start("test")
    machine.start("doctor")
    assert len(machine.installs) == 1
    (tmp_path / "pyproject.toml").write_text(f"{PROJECT}# changed")
    machine.start("doctor")
    assert machine.installs == [f"{tmp_path}[test]"] * 2


def test_an_unknown_extra_is_refused(machine):
    assert machine.start("install", "tset") == "The extras are: test."
    assert not machine.installs


def test_a_failed_install_is_tried_again(machine):
    machine.failing.add("--editable")
    assert "failed" in machine.start("doctor")
    assert not start.STAMP.exists()


def test_it_starts_the_bot_with_a_token_and_the_simulator_without(machine, tmp_path, capsys):
    assert machine.start() == ("reconsider", "try")
    assert "No Discord token" in capsys.readouterr().err
    (tmp_path / ".env").write_text("DISCORD_TOKEN=abc\n")
    assert machine.start() == ("reconsider", "run")
