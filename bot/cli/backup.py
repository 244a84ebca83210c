"""`reconsider backup`: a copy of the data folder that is safe to take while the bot runs."""

import asyncio
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.terminal import console, printable
from bot.errors import UserError


def command(
    folder: Annotated[Path, typer.Argument(help="Where backups go. It is made if need be.")],
    key: Annotated[
        bool,
        typer.Option(help="Include the key. Leave it out of backups that others can read."),
    ] = True,
) -> None:
    """Copy the database and its key, even while the bot runs.

    Each backup is a new, dated folder, whose path goes to standard output. To restore it, stop the
    bot and copy its files into an empty data folder.
    """
    from bot.environment import database_url
    from bot.paths import KEY_FILE, data_folder

    source = data_folder()
    if database_url():
        raise UserError(
            f"The data is in PostgreSQL: back it up with pg_dump, and keep {source / KEY_FILE}. "
            "docs/operating.md has the commands."
        )
    target = folder.absolute() / f"reconsider-{datetime.now(UTC):%Y-%m-%d-%H%M%S}"
    try:
        incidents = asyncio.run(back_up(source, target, key=key))
    except OSError as error:
        raise UserError(f"Cannot write a backup in {folder}: {error.strerror}.") from None
    about_key = (
        "It includes the key, so keep it as private as the data folder."
        if key
        else f"It cannot be restored without {printable(str(source / KEY_FILE))}."
    )
    console(stderr=True).print(f"Incidents backed up: {incidents:,}. {about_key}", soft_wrap=True)
    print(target)


async def back_up(source: Path, target: Path, *, key: bool) -> int:
    """Make `target` whole or not at all, and count its incidents."""
    from bot.paths import CONFIG_FILE, DATABASE_FILE, KEY_FILE
    from bot.storage import StorageError, open_storage
    from bot.storage.backup import copy_database

    async with open_storage(source, create=False) as storage:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as scratch:
            draft = Path(scratch) / target.name
            draft.mkdir(mode=0o700)
            (draft / DATABASE_FILE).touch(mode=0o600)
            try:
                incidents = await copy_database(storage, draft / DATABASE_FILE)
            except StorageError as error:
                raise UserError(f"No backup was made in {target.parent}. {error}") from None
            for name in (CONFIG_FILE, KEY_FILE) if key else (CONFIG_FILE,):
                if (source / name).exists():
                    shutil.copy(source / name, draft)
            draft.rename(target)
    return incidents
