"""Jobs that post in a server: cards, notices and the greeting."""

import logging
from contextlib import suppress
from datetime import timedelta
from typing import Any

import discord
from discord.utils import utcnow

from bot.gateway.access import is_public, review_channel_problem
from bot.gateway.actions.errand import Errand, NotNowError
from bot.gateway.review.burst_buttons import burst_view
from bot.gateway.review.cards import card_for
from bot.gateway.review.embeds import burst_embed
from bot.moderation.incidents import Event, EventKind, Incident, Status
from bot.storage import bursts, cards, incidents

CARD_LIFETIME = timedelta(hours=6)

GREETING = (
    "Hello! When a message here looks hateful or insulting, I tell its author in private which "
    "words stood out, and log it for the moderators. I delete nothing and punish nobody unless "
    "they ask me to, and I keep no other messages.\n"
    "**Moderators:** run /setup to choose a review channel. Until then, incidents wait in /queue.\n"
    "**Members:** /mydata shows or erases what I hold about you."
)

log = logging.getLogger(__name__)


async def card(errand: Errand, incident: Incident) -> None:
    """Update an incident's card, or post it if it is still wanted."""
    client = errand.client
    reviewed = client.settings.get(incident.guild_id).review_channel_id
    if not (incident.card_message_id or (incident.needs_card and reviewed)):
        return
    place = (incident.card_channel_id, incident.card_message_id)
    if (old := errand.guild.get_channel(place[0] or 0)) and is_public(old):
        # An edit would add notes and reporters' names to what everyone can now read.
        await client.storage.insist(lambda db: cards.withdraw(db, [incident], utcnow()))
        place = (None, None)
    embed, view = await card_for(client, incident)
    if await _edit(errand, *place, embed=embed, view=view) or not incident.needs_card:
        return
    if utcnow() - errand.attempt.created_at > CARD_LIFETIME:
        why = "The card was too late to post. The incident is in the queue."
        dropped = Event(incident.id, EventKind.FAILED, utcnow(), note=why)
        await client.storage.insist(lambda db: incidents.log_if_present(db, incident, dropped))
    elif message := await _post(errand, embed=embed, view=view):
        client.counters.cards_sent += 1
        await client.storage.insist(
            lambda db: cards.posted(db, incident, message.channel.id, message.id, utcnow())
        )


async def burst_card(errand: Errand) -> None:
    """Update a burst's card, or post it."""
    client = errand.client
    if not client.settings.get(errand.guild.id).review_channel_id:
        return
    async with client.storage.read() as db:
        burst = await bursts.get(db, errand.guild.id, errand.details["burst_id"])
    if burst is None:
        return
    drawn = {"embed": burst_embed(burst), "view": burst_view(burst)}
    if await _edit(errand, burst.card_channel_id, burst.card_message_id, **drawn):
        return
    if not burst.statuses[Status.OPEN]:
        return
    if message := await _post(errand, **drawn):
        client.counters.cards_sent += 1
        await client.storage.insist(
            lambda db: bursts.set_card(db, burst.id, message.channel.id, message.id)
        )


async def delete_card(errand: Errand) -> None:
    """Delete a card whose text must go, waiting if the bot is shut out of its channel."""
    if (channel := errand.guild.get_channel(errand.details["channel_id"])) is None:
        return
    if not channel.permissions_for(errand.guild.me).view_channel:
        raise NotNowError
    with suppress(discord.NotFound):
        await errand.message(channel.id, errand.details["message_id"]).delete()


async def notice(errand: Errand) -> None:
    """Tell the moderators something."""
    await _post(errand, content=errand.details["text"])


async def greet(errand: Errand) -> None:
    """Say once what the bot does, in the system channel or the first that it may write in."""
    guild = errand.guild
    for channel in (guild.system_channel, *guild.text_channels):
        if channel and channel.permissions_for(guild.me).send_messages and not errand.might_repeat:
            await channel.send(GREETING, nonce=errand.attempt.nonce)
            return


async def _edit(
    errand: Errand, channel_id: int | None, message_id: int | None, **message: Any
) -> bool:
    """Edit a card, and say whether there was one."""
    channel = errand.guild.get_channel(channel_id or 0)
    if not (channel and message_id and channel.permissions_for(errand.guild.me).view_channel):
        return False
    try:
        await errand.message(channel.id, message_id).edit(**message)
    except discord.NotFound:
        return False
    return True


async def _post(errand: Errand, **message: Any) -> discord.Message | None:
    settings = errand.client.settings.get(errand.guild.id)
    if settings.review_channel_id is None:
        return None
    # Checked first, since too many refused requests get the bot's address banned.
    if problem := review_channel_problem(errand.guild, settings):
        log.warning("No card for server %d. %s", errand.guild.id, problem)
        return None
    channel = errand.client.get_partial_messageable(settings.review_channel_id)
    return await channel.send(nonce=errand.attempt.nonce, **message)
