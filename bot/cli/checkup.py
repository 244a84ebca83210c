"""The checks behind `reconsider doctor`."""

import os
from collections.abc import AsyncIterator, Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from bot.config import Config, load_config
from bot.environment import database_url, discord_token
from bot.errors import UserError
from bot.gateway.connection import INTENT_OFF, NO_TOKEN
from bot.gateway.invite import invite_link
from bot.gateway.probe import fetch_application
from bot.paths import DATABASE_FILE, KEY_FILE, config_file, data_folder
from bot.storage import NotReadyError, open_storage
from bot.storage.crypto import Cipher
from detector import DetectorError


class Status(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAIL = "FAIL"


class Finding(NamedTuple):
    part: str
    status: Status
    detail: str


async def check_everything(config_path: Path | None) -> AsyncIterator[Finding]:
    """Run every check, whichever of them fail."""
    try:
        config = load_config(config_path)
        yield Finding("Config", Status.OK, str(config_path or config_file()))
    except UserError as error:
        config = Config()
        yield Finding("Config", Status.FAIL, str(error))
    for finding in await check_discord():
        yield finding
    yield check_key(data_folder() / KEY_FILE)
    yield await check_database(data_folder())
    for finding in check_models(config):
        yield finding


async def check_discord() -> list[Finding]:
    try:
        token = discord_token()
        if token is None:
            raise UserError(NO_TOKEN)
        application = await fetch_application(token)
    except UserError as error:
        return [
            Finding("Token", Status.FAIL, str(error)),
            Finding("Intent", Status.NOTE, "Cannot be checked until the token works."),
        ]
    invite = f"Accepted for {application.name}. Invite it: {invite_link(application.id)}"
    intent = (
        Finding("Intent", Status.OK, "Message Content is on.")
        if application.reads_messages
        else Finding("Intent", Status.FAIL, INTENT_OFF)
    )
    return [Finding("Token", Status.OK, invite), intent]


def check_key(path: Path) -> Finding:
    """Whether it is also the right key shows when the database is opened."""
    if not os.access(path, os.F_OK):
        return Finding("Key", Status.NOTE, f"None at {path}. A new database gets a new key.")
    try:
        Cipher.load(path)
    except UserError as error:
        return Finding("Key", Status.FAIL, str(error))
    if os.name == "posix" and path.stat().st_mode & 0o077:
        return Finding("Key", Status.FAIL, f'Other users can read it. Run: chmod 600 "{path}"')
    return Finding("Key", Status.OK, str(path))


def require_writable(folder: Path) -> None:
    """The bot must be able to write in the folder, or to create it."""
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UserError(f"Cannot write in {nearest}. Set RECONSIDER_HOME to another folder.")


async def check_database(folder: Path) -> Finding:
    try:
        url = database_url()
        if not url:
            require_writable(folder)
        async with open_storage(folder, url, create=False):
            where = "PostgreSQL" if url else folder / DATABASE_FILE
            return Finding("Database", Status.OK, f"{where} opens with that key.")
    except NotReadyError as error:
        return Finding("Database", Status.NOTE, str(error))
    except UserError as error:
        return Finding("Database", Status.FAIL, str(error))


def check_models(config: Config) -> Iterator[Finding]:
    from detector import Detector

    try:
        detector = Detector.load(slur_check=config.detector.slur_check)
        detector.analyze(["you are a stupid idiot"])
    except DetectorError as error:
        yield Finding("Models", Status.FAIL, str(error))
        return
    yield Finding("Models", Status.OK, "The classifier loads and answers.")
    if not config.detector.slur_check:
        yield Finding("Slur check", Status.NOTE, "Off: the config has slur_check = false.")
    elif detector.slur_check_problem:
        yield Finding("Slur check", Status.FAIL, detector.slur_check_problem)
    else:
        yield Finding("Slur check", Status.OK, "DistilBERT is loaded.")
