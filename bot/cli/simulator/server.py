"""A small server on simcord, with the real bot in it and a database that is thrown away."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import discord
import simcord

from bot.app import open_client
from bot.config import Config
from bot.gateway.client import Client

if TYPE_CHECKING:
    from detector import Detector

Actor = simcord.MemberActor | simcord.UserHandle
# simcord really waits for any timer shorter than this, and the bot's shortest is 30 seconds.
SETTLE_SECONDS = 25
LONGEST_DELAY_SECONDS = 45


class Server:
    """Two members, a moderator, a public channel and a private one."""

    def __init__(self, env: simcord.Env, client: Client, folder: Path) -> None:
        self.env, self.client, self.folder = env, client, folder
        owner = env.create_user("morgan")
        self.guild = env.create_guild("Game Night", owner=owner)
        self.role = self.guild.create_role("Moderators")
        self.general = self.guild.create_text_channel("general")
        self.review = self.guild.create_text_channel(
            "mod-review",
            overwrites={
                self.guild.default_role: discord.PermissionOverwrite(view_channel=False),
                self.role: discord.PermissionOverwrite(view_channel=True),
                self.guild.roles[client.user.name if client.user else ""]: (
                    discord.PermissionOverwrite(view_channel=True)
                ),
            },
        )
        self.moderator = simcord.MemberActor(env, self.guild, owner)
        members = [self.guild.add_member(env.create_user(name)) for name in ("alex", "sam")]
        self.people = {person.name: person for person in (*members, self.moderator)}

    @property
    def entities(
        self,
    ) -> dict[str, simcord.MemberActor | simcord.RoleHandle | simcord.ChannelHandle]:
        """Whatever a command's option can name."""
        return {
            **{f"@{name}": person for name, person in self.people.items()},
            f"@{self.role.name}": self.role,
            **{f"#{name}": channel for name, channel in self.guild.channels.items()},
        }

    @property
    def names(self) -> dict[int, str]:
        """How each mention reads."""
        return {entity.id: name for name, entity in self.entities.items()}

    def add_stranger(self) -> simcord.MemberActor:
        """A new account joins."""
        stranger = self.guild.add_member(self.env.create_user(f"guest{len(self.people) - 2}"))
        self.people[stranger.name] = stranger
        return stranger

    async def settle(self) -> None:
        """Let the bot finish, including work that it puts off, such as a burst's card."""
        await self.env.advance_time(LONGEST_DELAY_SECONDS)


@asynccontextmanager
async def open_server(detector: "Detector") -> AsyncIterator[Server]:
    """Start the bot with default settings, on a server whose review channel is chosen."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="reconsider-")))
        client = await stack.enter_async_context(open_client(Config(), detector, folder))
        env = simcord.Env(client, settle_timeout=SETTLE_SECONDS)
        await env.start()
        stack.callback(env.raise_errors)
        stack.push_async_callback(env.shutdown)
        server = Server(env, client, folder)
        await client.settings.update(
            server.guild.id,
            server.moderator.id,
            env.now(),
            lambda settings: settings.changed(
                review_channel_id=server.review.id, moderator_role_id=server.role.id
            ),
        )
        await server.settle()
        # The bot's greeting asks for the set-up that has just been done.
        for greeting in server.general.history():
            await server.moderator.delete(greeting)
        yield server
