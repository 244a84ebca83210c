"""The two secrets, from the environment or a .env file."""

import os
from pathlib import Path

from dotenv import dotenv_values

from bot.errors import UserError
from bot.paths import data_folder


def discord_token() -> str | None:
    """The bot's token, if one is set."""
    return _secret("DISCORD_TOKEN")


def database_url() -> str | None:
    """The PostgreSQL address, or None for SQLite in the data folder."""
    return _secret("RECONSIDER_DATABASE_URL")


def _secret(name: str) -> str | None:
    if value := os.environ.get(name, "").strip():
        return value
    for path in (Path.cwd() / ".env", data_folder() / ".env"):
        try:
            value = (dotenv_values(path, encoding="utf-8-sig").get(name) or "").strip()
        except UnicodeDecodeError:
            raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None
        if value:
            return value
    return None
