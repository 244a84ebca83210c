"""config.toml, the secrets and the data folder."""

import tomllib

import pytest

from bot.config import Config, load_config, parse_config
from bot.environment import discord_token
from bot.errors import UserError
from bot.paths import config_file, data_folder, shipped


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RECONSIDER_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def test_the_shipped_file_states_every_default():
    assert tomllib.loads(shipped("config.toml").read_text()) == Config().model_dump()


def test_the_data_folders_file_wins_even_as_windows_saves_it(home):
    assert config_file() == shipped("config.toml")
    (home / "config.toml").write_bytes(b"\xef\xbb\xbf[dms]\r\nnew_per_hour = 7\r\n")

    assert load_config().dms.new_per_hour == 7


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"[dms]\nnew_per_day = 1", "unknown key dms.new_per_day"),
        (b"[dms]\nnew_per_hour = -1", "dms.new_per_hour = -1 should be greater"),
        (b"[detector]\nslur_check = 'yes'", "detector.slur_check = 'yes' should be a valid bool"),
        (b"dms = 3", "dms should be a section"),
        (b"[gateway]\nshards = '0-2'\nshard_count = 2", 'within "0-1"'),
        (b"[privacy]\npolicy_url = 'example.org'", "starts with https://"),
        (b"[dms\n", "line 1"),
        ("[dms]".encode("utf-16"), "Save it again as UTF-8"),
    ],
)
def test_a_fault_is_named(home, content, named):
    (home / "config.toml").write_bytes(content)
    with pytest.raises(UserError, match=named):
        load_config()


def test_a_misplaced_token_is_not_repeated():
    with pytest.raises(UserError, match="unknown key token") as raised:
        parse_config({"token": "very-secret"})
    assert "very-secret" not in str(raised.value)


def test_a_shard_range_owns_its_servers():
    gateway = parse_config({"gateway": {"shard_count": 4, "shards": "1-2"}}).gateway
    assert [gateway.owns(number << 22) for number in range(4, 8)] == [False, True, True, False]


def test_the_token_comes_from_the_environment_then_here_then_the_data_folder(home, monkeypatch):
    assert discord_token() is None
    (home / ".env").write_text("DISCORD_TOKEN=third")
    assert discord_token() == "third"
    (home.parent / ".env").write_bytes(b'\xef\xbb\xbfDISCORD_TOKEN="second"\r\n')
    assert discord_token() == "second"
    monkeypatch.setenv("DISCORD_TOKEN", "first")
    assert discord_token() == "first"


def test_the_data_folder_does_not_follow_the_working_directory(home, monkeypatch):
    monkeypatch.delenv("RECONSIDER_HOME")
    before = data_folder()
    monkeypatch.chdir(home)
    assert data_folder() == before
