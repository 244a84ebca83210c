"""Jobs that write to a member."""

import logging
from contextlib import suppress
from typing import Any

import discord
from discord.utils import utcnow

from bot.gateway.access import may_delete_in
from bot.gateway.actions.errand import Errand
from bot.gateway.faults import is_passing
from bot.gateway.warning import outcome_text, warning_embed
from bot.gateway.warning_buttons import warning_view
from bot.moderation.dm_budget import WARNING_LIFETIME, pause_for
from bot.moderation.incidents import CLEARED, WAITING, DmState, Incident
from bot.moderation.settings import Mode
from bot.storage import dms

_CLOSED_CODES = (50007, 50278, 10013)

log = logging.getLogger(__name__)


async def warn(errand: Errand, incident: Incident) -> None:
    """Send the warning, at most once, and record what became of it."""
    if incident.dm_state is not DmState.PENDING:
        return
    client, sent = errand.client, None
    state = await _reason_to_hold(errand, incident)
    if state is None:
        try:
            message = await _send(errand, incident, **_drawn(errand, incident))
            state, sent = DmState.SENT, (message.channel.id, message.id)
        except discord.HTTPException as error:
            state = await _refusal(errand, error)
    client.counters.dms_sent += state is DmState.SENT
    client.counters.dms_failed += state not in (DmState.SENT, DmState.NONE)
    await client.storage.insist(lambda db: dms.settle(db, incident, state, utcnow(), sent))


async def update_dm(errand: Errand, incident: Incident) -> None:
    """Bring a delivered warning up to date. An edit notifies nobody."""
    if incident.dm_channel_id and incident.dm_message_id:
        with suppress(discord.NotFound, discord.Forbidden):
            message = errand.message(incident.dm_channel_id, incident.dm_message_id)
            await message.edit(**_drawn(errand, incident))


async def tell_outcome(errand: Errand, incident: Incident) -> None:
    """Answer an appeal. If no new DM may be sent, the updated warning says the same."""
    if incident.status in WAITING or errand.might_repeat or await _barred(errand, incident):
        return
    try:
        await _send(errand, incident, content=outcome_text(incident, errand.guild.name))
    except discord.HTTPException as error:
        await _refusal(errand, error)


def _drawn(errand: Errand, incident: Incident) -> dict[str, Any]:
    rule_text = errand.client.settings.get(incident.guild_id).rule_text
    bot_may_delete = may_delete_in(errand.guild.me, incident.channel_id)
    return {
        "embed": warning_embed(incident, errand.guild.name, rule_text),
        "view": warning_view(incident, bot_may_delete=bot_may_delete),
    }


async def _send(errand: Errand, incident: Incident, **message: Any) -> discord.Message:
    channel = await errand.client.create_dm(discord.Object(incident.member_id))
    return await channel.send(nonce=errand.attempt.nonce, **message)


async def _reason_to_hold(errand: Errand, incident: Incident) -> DmState | None:
    if errand.might_repeat:
        return DmState.UNKNOWN
    reason = await _barred(errand, incident)
    if utcnow() - errand.attempt.created_at > WARNING_LIFETIME:
        reason = DmState.STALE
    mode = errand.client.settings.get(incident.guild_id).mode
    if incident.status in CLEARED or mode is not Mode.WARN:
        reason = DmState.NONE
    return DmState.UNKNOWN if reason and errand.attempt.first_tried_at else reason


async def _barred(errand: Errand, incident: Incident) -> DmState | None:
    async with errand.client.storage.read() as db:
        if await dms.is_opted_out(db, incident.member_id):
            return DmState.OPTED_OUT
        errand.client.dm_pause = pause = await dms.get_pause(db)
    return DmState.PAUSED if pause and pause.problem(utcnow()) else None


async def _refusal(errand: Errand, error: discord.HTTPException) -> DmState:
    """What a refusal means for this DM and the next. A passing fault is raised again."""
    if error.code in _CLOSED_CODES:
        return DmState.CLOSED
    if pause := pause_for(error.code, utcnow()):
        errand.client.dm_pause = pause
        log.error("%s Incidents are still logged.", pause.problem(utcnow()))
        await errand.client.storage.insist(lambda db: dms.set_pause(db, pause))
        return DmState.PAUSED
    if is_passing(error):
        raise error
    log.warning("Discord refused a DM: %d, code %d.", error.status, error.code)
    return DmState.FAILED
