"""Servers' settings, kept in memory, with a log of who changed what."""

import asyncio
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from sqlalchemy import select

from bot.moderation.settings import GuildSettings
from bot.storage.database import Storage
from bot.storage.tables import guilds, settings_log

_DEFAULTS = GuildSettings()


@dataclass(frozen=True, slots=True)
class SettingChange:
    """A line of the log, in JSON values. For a set or a map, only the entries that differ."""

    id: int
    at: datetime
    actor_id: int | None
    """None when the bot made the change."""
    setting: str
    before: Any
    after: Any


class SettingsStore:
    """Only the process that runs a server's shard changes its settings, so memory stays true."""

    def __init__(self, storage: Storage, known: dict[int, GuildSettings]) -> None:
        self._storage = storage
        self._known = known
        self._changing = asyncio.Lock()

    @classmethod
    async def load(cls, storage: Storage) -> Self:
        """Read every server's settings."""
        async with storage.read() as db:
            rows = await db.execute(select(guilds).where(guilds.c.settings.is_not(None)))
        known = {
            row.id: GuildSettings.model_validate_json(storage.cipher.decrypt(row.settings))
            for row in rows
        }
        return cls(storage, known)

    def get(self, guild_id: int) -> GuildSettings:
        """A server's settings, without touching the database."""
        return self._known.get(guild_id, _DEFAULTS)

    def forget(self, guild_id: int) -> None:
        """Drop a server whose data was deleted."""
        self._known.pop(guild_id, None)

    async def update(
        self,
        guild_id: int,
        actor_id: int | None,
        now: datetime,
        change: Callable[[GuildSettings], GuildSettings],
    ) -> GuildSettings:
        """Apply `change` to the current settings, save them and log the difference."""
        async with self._changing:
            old = self.get(guild_id)
            new = change(old)
            if undone := old.demoted - new.demoted:
                new = new.changed(restored=new.restored | dict.fromkeys(undone, now))
            encrypt = self._storage.cipher.encrypt
            entry = {"guild_id": guild_id, "at": now, "actor_id": actor_id}
            log = [
                entry | {"setting": name, "change": encrypt(json.dumps([before, after]))}
                for name, before, after in _differences(old, new)
            ]
            saved = {"settings": encrypt(new.model_dump_json())}
            async with self._storage.write() as db:
                insert = db.upsert(guilds).values(id=guild_id, **saved)
                await db.execute(insert.on_conflict_do_update(index_elements=["id"], set_=saved))
                await db.insert(settings_log, log)
            self._known[guild_id] = new
            return new

    async def log(self, guild_id: int, limit: int, offset: int = 0) -> list[SettingChange]:
        """A page of a server's changes, newest first."""
        query = select(settings_log).where(settings_log.c.guild_id == guild_id)
        query = query.order_by(settings_log.c.id.desc()).limit(limit).offset(offset)
        async with self._storage.read() as db:
            return [
                SettingChange(
                    row.id,
                    row.at,
                    row.actor_id,
                    row.setting,
                    *json.loads(db.cipher.decrypt(row.change)),
                )
                for row in await db.execute(query)
            ]


def _differences(old: GuildSettings, new: GuildSettings) -> Iterator[tuple[str, Any, Any]]:
    before, after = (s.model_dump(mode="json", exclude={"restored"}) for s in (old, new))
    for name, was in before.items():
        now = after[name]
        if getattr(old, name) == getattr(new, name):
            continue
        if isinstance(getattr(old, name), frozenset):
            yield name, sorted(set(was) - set(now)), sorted(set(now) - set(was))
        elif isinstance(was, dict):
            yield (
                name,
                {key: value for key, value in was.items() if now.get(key) != value},
                {key: value for key, value in now.items() if was.get(key) != value},
            )
        else:
            yield name, was, now
