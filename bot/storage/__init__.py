"""The database: the only package that knows SQL."""

from bot.storage.database import Storage, open_storage
from bot.storage.session import NotReadyError, Session, StorageError

__all__ = ["NotReadyError", "Session", "Storage", "StorageError", "open_storage"]
