"""Every place in a message where a member can put words."""

from collections.abc import Iterator
from contextlib import suppress

import discord

from bot.gateway.access import find_member
from bot.gateway.faults import REQUEST_FAULTS
from bot.moderation.posts import Origin, Passage, Post, Reply

_SPOKEN = (discord.MessageType.default, discord.MessageType.reply)
_REPLY_CHARACTERS = 300


def post_from(message: discord.Message, *, keep_empty: bool = False) -> Post | None:
    """What a person wrote in a server; None for a bot, a system line or a message with no text."""
    author, edited = message.author, message.edited_at is not None
    # An app's answer to a command also carries a webhook's ID.
    webhook = message.webhook_id is not None and message.interaction_metadata is None
    if message.guild is None or message.type not in _SPOKEN or (author.bot and not webhook):
        return None
    passages = tuple(passage for passage in _passages(message, webhook) if passage.text)
    if not (passages or edited or keep_empty):
        return None
    return Post(
        guild_id=message.guild.id,
        channels=channel_chain(message.channel),
        message_id=message.id,
        member_id=author.id,
        member_name=author.display_name,
        passages=passages or (Passage(Origin.MESSAGE, ""),),
        written_at=message.edited_at or message.created_at,
        edited=edited,
        webhook=webhook,
        role_ids=role_ids(author),
        reply=_reply(message),
    )


async def title_from(thread: discord.Thread, *, renamed: bool) -> Post | None:
    """A thread's or forum post's title, if a person wrote it. The event alone does not say."""
    owner = None
    with suppress(*REQUEST_FAULTS):
        owner = await find_member(thread.guild, thread.owner_id)
    if (owner and owner.bot) or (not renamed and await _copies_its_starter(thread)):
        return None
    return Post(
        guild_id=thread.guild.id,
        channels=channel_chain(thread),
        message_id=thread.id,
        member_id=thread.owner_id,
        member_name=owner.display_name if owner else "",
        passages=(Passage(Origin.TITLE, thread.name),),
        written_at=discord.utils.utcnow(),
        edited=renamed,
        role_ids=role_ids(owner),
    )


def channel_chain(channel: discord.abc.Snowflake) -> tuple[int, ...]:
    """The thread, its channel and its category, as far as they exist."""
    if isinstance(channel, discord.Thread):
        parent = channel.parent
        return (channel.id, *(channel_chain(parent) if parent else (channel.parent_id,)))
    category_id = getattr(channel, "category_id", None)
    return (channel.id, category_id) if category_id else (channel.id,)


def role_ids(author: discord.abc.User | None) -> tuple[int, ...]:
    """A member's roles, lowest first, without @everyone."""
    if not isinstance(author, discord.Member):
        return ()
    return tuple(role.id for role in author.roles if not role.is_default())


async def _copies_its_starter(thread: discord.Thread) -> bool:
    """Discord offers a message's first words as the title, whoever starts a thread from it."""
    if isinstance(thread.parent, discord.TextChannel):
        with suppress(*REQUEST_FAULTS):
            starter = await thread.parent.fetch_message(thread.id)
            return thread.name.rstrip(".…") in " ".join(starter.content.split())
    return False


def _passages(message: discord.Message, webhook: bool) -> Iterator[Passage]:
    yield Passage(Origin.MESSAGE, message.content)
    for attachment in message.attachments:
        yield Passage(Origin.ATTACHMENT, attachment.description or "")
    if message.poll:
        for text in (message.poll.question, *(answer.text for answer in message.poll.answers)):
            yield Passage(Origin.POLL, text)
    # Under a person's message, an embed is a website's words.
    if webhook:
        yield from (Passage(Origin.EMBED, _embed_text(embed)) for embed in message.embeds)
    for snapshot in message.message_snapshots:
        yield Passage(Origin.FORWARD, snapshot.content)
        yield from (Passage(Origin.FORWARD, one.description or "") for one in snapshot.attachments)


def _embed_text(embed: discord.Embed) -> str:
    if embed.type != "rich":
        return ""
    fields = (text for field in embed.fields for text in (field.name, field.value))
    parts = (embed.author.name, embed.title, embed.description, *fields, embed.footer.text)
    return "\n".join(part for part in parts if part)


def _reply(message: discord.Message) -> Reply | None:
    answered = message.reference.resolved if message.reference else None
    if isinstance(answered, discord.Message) and answered.content:
        return Reply(answered.author.id, answered.content[:_REPLY_CHARACTERS])
    return None
