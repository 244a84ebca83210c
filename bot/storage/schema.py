"""Checking the key and migrating, in that order, so that a wrong key changes nothing."""

from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, text

from bot.errors import UserError
from bot.paths import shipped
from bot.storage.crypto import Cipher, create_key
from bot.storage.session import NotReadyError
from bot.storage.tables import bot_state

REVISION = "0001"
"""The newest migration. A database that has it is opened without importing Alembic."""

_FINGERPRINT = "key_fingerprint"
_MIGRATION_LOCK = 0x5245434F


def prepare(connection: Connection, key_file: Path, create: bool) -> Cipher:
    """Bring the database up to date and return its key, making both on the first run."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    if inspect(connection).has_table(bot_state.name):
        cipher = _matching_key(connection, key_file)
        if connection.scalar(text("SELECT version_num FROM alembic_version")) != REVISION:
            if not create:
                raise NotReadyError(
                    "The database is another version's. `reconsider run` updates it."
                )
            _migrate(connection)
        return cipher
    if not create:
        raise NotReadyError("The database is empty. `reconsider run` sets it up.")
    if not key_file.exists():
        try:
            create_key(key_file)
        except OSError as error:
            raise UserError(f"Cannot write the key {key_file}: {error.strerror}.") from None
    cipher = Cipher.load(key_file)
    _migrate(connection)
    connection.execute(bot_state.insert().values(name=_FINGERPRINT, value=cipher.fingerprint))
    return cipher


def _matching_key(connection: Connection, key_file: Path) -> Cipher:
    advice = "Put the key that belongs to this database there. Nothing was changed."
    if not key_file.exists():
        raise UserError(f"The database is encrypted, but its key {key_file} is missing. {advice}")
    cipher = Cipher.load(key_file)
    expected = connection.scalar(select(bot_state.c.value).where(bot_state.c.name == _FINGERPRINT))
    if cipher.fingerprint != expected:
        raise UserError(f"{key_file} is the wrong key for this database. {advice}")
    return cipher


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise UserError(
            f"The database is from a newer version of Reconsider ({error}). Upgrade the bot."
        ) from None
