"""Reading what was posted while the bot was away. Only a RESUME replays events."""

import asyncio
import logging
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

import discord
from discord.utils import time_snowflake, utcnow

from bot.gateway.access import find_member
from bot.gateway.extract import channel_chain, post_from, role_ids
from bot.gateway.faults import REQUEST_FAULTS, describe_fault, is_passing
from bot.moderation.posts import Post
from bot.moderation.settings import Mode

if TYPE_CHECKING:
    from bot.gateway.client import Client

CHANNELS_PER_SERVER = 50
MESSAGES_PER_CHANNEL = 500
MESSAGES_PER_SERVER = 2000
MEMBER_LOOKUPS = 100
RETRIES = 3
FIRST_RETRY_SECONDS = 1.0

Readable = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread

log = logging.getLogger(__name__)


async def catch_up(client: "Client", guild: discord.Guild) -> None:
    """Queue a bounded part of a server's gap, the newest messages first to be kept."""
    if (gap := client.intake.progress.gap(guild.id)) is None:
        return
    settings = client.settings.get(guild.id)
    minutes = client.config.gateway.catch_up_minutes
    posts: list[Post] = []
    if minutes and settings.mode is not Mode.PAUSED:
        after = max(gap, time_snowflake(utcnow() - timedelta(minutes=minutes)))
        for channel in _active_channels(guild, after, settings.ignored_channels):
            limit = min(MESSAGES_PER_CHANNEL, MESSAGES_PER_SERVER - len(posts))
            posts += await _history(channel, after, limit)
    if settings.exempt_roles:
        posts = await _with_roles(guild, posts)
    await client.intake.submit_missed(guild.id, sorted(posts, key=lambda post: post.message_id))
    if posts:
        log.info("Catching up on %d messages in server %d.", len(posts), guild.id)


def _active_channels(
    guild: discord.Guild, after: int, ignored: frozenset[int | None]
) -> list[Readable]:
    active = [
        channel
        for channel in (*guild.channels, *guild.threads)
        if isinstance(channel, Readable)
        and (channel.last_message_id or 0) > after
        and ignored.isdisjoint(channel_chain(channel))
        and (not isinstance(channel, discord.Thread) or channel.parent)
        and channel.permissions_for(guild.me).read_message_history
    ]
    active.sort(key=lambda channel: channel.last_message_id or 0, reverse=True)
    return active[:CHANNELS_PER_SERVER]


async def _history(channel: Readable, after: int, limit: int) -> list[Post]:
    messages: list[discord.Message] = []
    for retry in range(RETRIES + 1):
        try:
            async for message in channel.history(
                limit=limit - len(messages),
                before=messages[-1] if messages else None,
                after=discord.Object(after),
                oldest_first=False,
            ):
                messages.append(message)
            break
        except REQUEST_FAULTS as error:
            if retry == RETRIES or not is_passing(error):
                log.warning(
                    "Could not catch up on channel %d: %s.", channel.id, describe_fault(error)
                )
                break
        await asyncio.sleep(FIRST_RETRY_SECONDS * 2**retry)
    return [post for post in map(post_from, messages) if post]


async def _with_roles(guild: discord.Guild, posts: list[Post]) -> list[Post]:
    """History has no roles. An author who cannot be looked up may be exempt, so is left out."""
    roles: dict[int, tuple[int, ...]] = {}
    authors = dict.fromkeys(post.member_id for post in posts if not post.webhook)
    for member_id in list(authors)[:MEMBER_LOOKUPS]:
        try:
            roles[member_id] = role_ids(await find_member(guild, member_id))
        except REQUEST_FAULTS:
            break
    return [
        replace(post, role_ids=roles.get(post.member_id, ()))
        for post in posts
        if post.webhook or post.member_id in roles
    ]
