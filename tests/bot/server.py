"""A simulated server with its people, and short ways to see what the bot did."""

from collections import Counter

import discord
from sqlalchemy import func, select

from bot.gateway.actions.posting import GREETING
from bot.storage import incidents, tables

INSULT = "you are a stupid idiot"
HATE = "all muslims are vermin and should be killed"
HARMLESS = "see you at the game tonight"


def shown(message):
    """All the text of a message and its embeds."""
    parts = [message.content]
    for embed in message.embeds:
        parts += [embed.title, embed.description, embed.footer.text]
        parts += [f"{field.name}: {field.value}" for field in embed.fields]
    return "\n".join(part for part in parts if part)


def labels(message):
    """The labels of a message's buttons."""
    return [button.label for row in message.components for button in row.children]


def answer(result):
    """What the person who clicked was told last."""
    reply = result.followups[-1] if result.followups else result.response
    assert reply.ephemeral
    return shown(reply)


class Server:
    """#general, a private #review, an `admin`, a `mod`, and the members `alice` and `bob`."""

    def __init__(self, env, new_client, name="Tea Room", **guild_options):
        self.env, self._new_client = env, new_client
        self.guild = guild = env.create_guild(name, **guild_options)
        # Each new role goes below the last.
        admin_role = guild.create_role("Admin", permissions=discord.Permissions(administrator=True))
        powers = discord.Permissions(manage_messages=True, moderate_members=True)
        self.mod_role = guild.create_role("Moderator", permissions=powers)
        self.general = guild.create_text_channel("general")
        self.review = guild.create_text_channel(
            "review",
            overwrites={
                guild.default_role: discord.PermissionOverwrite(view_channel=False),
                self.mod_role: discord.PermissionOverwrite(view_channel=True),
                env.bot.user: discord.PermissionOverwrite(view_channel=True),
            },
        )
        self.admin = self.member("admin", admin_role)
        self.mod = self.member("mod", self.mod_role)
        self.alice, self.bob = self.member("alice"), self.member("bob")

    @property
    def client(self):
        return self.env.bot

    @property
    def settings(self):
        return self.client.settings.get(self.guild.id)

    def member(self, name, *roles):
        return self.guild.add_member(self.env.create_user(name), roles=roles)

    def another(self, name="Elsewhere", **guild_options):
        """A second server with the same bot."""
        return Server(self.env, self._new_client, name, **guild_options)

    async def configure(self, **changes):
        await self.client.settings.update(
            self.guild.id, self.admin.id, self.env.now(), lambda old: old.changed(**changes)
        )

    async def restart(self):
        await self.env.restart_bot(await self._new_client())

    async def say(self, text, member=None):
        """Post in #general, by default as alice."""
        return await (member or self.alice).send(self.general, text)

    async def flood(self, posts, channel=None):
        """Deliver (member, text) pairs at once."""
        channel_id = (channel or self.general).id
        for member, text in posts:
            self.env.backend.create_message(channel_id, member.id, text)
        await self.env.settle()

    async def incidents(self):
        async with self.client.storage.read() as db:
            return await incidents.find(db, tables.incidents.c.guild_id == self.guild.id)

    async def incident(self):
        """The only incident."""
        [incident] = await self.incidents()
        return incident

    async def totals(self):
        """The server's daily totals, summed."""
        column = tables.daily_totals.c
        query = select(column.metric, func.sum(column.total)).group_by(column.metric)
        async with self.client.storage.read() as db:
            return Counter(
                dict((await db.execute(query.where(column.guild_id == self.guild.id))).all())
            )

    def dms(self, member=None):
        """What the bot wrote to a member, by default alice."""
        return (member or self.alice).user.dm_channel.history()

    def chat(self):
        """The texts in #general, without the bot's greeting."""
        return [one.content for one in self.general.history() if one.content != GREETING]

    def cards(self):
        return self.review.history()

    def timed_out_until(self, member=None):
        until = self.env.backend.get_member(
            self.guild.id, (member or self.alice).id
        ).timed_out_until
        return discord.utils.parse_time(until)
