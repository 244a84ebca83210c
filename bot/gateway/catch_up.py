"""Reading what was posted while the bot was away. Only a RESUME replays events."""

import logging
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

import aiohttp
import discord
from discord.utils import time_snowflake, utcnow

from bot.gateway.access import find_member
from bot.gateway.extract import channel_chain, post_from, role_ids
from bot.moderation.posts import Post
from bot.moderation.settings import Mode

if TYPE_CHECKING:
    from bot.gateway.client import Client

CHANNELS_PER_SERVER = 50
MESSAGES_PER_CHANNEL = 500
MESSAGES_PER_SERVER = 2000
MEMBER_LOOKUPS = 100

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
    for post in sorted(posts, key=lambda post: post.message_id):
        client.intake.submit(post)
    client.intake.progress.close_gap(guild.id)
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
    posts = []
    try:
        async for message in channel.history(
            limit=limit, after=discord.Object(after), oldest_first=False
        ):
            if post := post_from(message):
                posts.append(post)
    except (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError) as error:
        log.warning("Could not catch up on channel %d: %s.", channel.id, type(error).__name__)
    return posts


async def _with_roles(guild: discord.Guild, posts: list[Post]) -> list[Post]:
    """History has no roles. An author who cannot be looked up may be exempt, so is left out."""
    roles: dict[int, tuple[int, ...]] = {}
    authors = dict.fromkeys(post.member_id for post in posts if not post.webhook)
    for member_id in list(authors)[:MEMBER_LOOKUPS]:
        try:
            roles[member_id] = role_ids(await find_member(guild, member_id))
        except (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError):
            break
    return [
        replace(post, role_ids=roles.get(post.member_id, ()))
        for post in posts
        if post.webhook or post.member_id in roles
    ]
