"""Where the bot keeps its files."""

import os
from pathlib import Path

from platformdirs import user_data_path

DATABASE_FILE = "reconsider.db"
KEY_FILE = "reconsider.key"
CONFIG_FILE = "config.toml"


def data_folder() -> Path:
    """The folder of the database and its key, whatever the working directory."""
    if chosen := os.environ.get("RECONSIDER_HOME"):
        return Path(chosen).expanduser().resolve()
    return user_data_path("reconsider", appauthor=False)


def shipped(name: str) -> Path:
    """A top-level file of the project: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).exists() else package.parent / name


def config_file() -> Path:
    """The data folder's config.toml if it has one, otherwise the project's."""
    own = data_folder() / CONFIG_FILE
    return own if own.exists() else shipped(CONFIG_FILE)
