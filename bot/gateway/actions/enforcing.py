"""Jobs that remove messages and time members out. A server has to ask for each."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

import discord
from discord.utils import utcnow

from bot.gateway.access import find_member, may_delete_in, timeout_problem
from bot.gateway.actions.errand import Errand
from bot.gateway.faults import is_passing
from bot.gateway.quoting import escape, mask
from bot.moderation.incidents import CLEARED, EventKind, Fate, Incident
from bot.moderation.policy import rules_for
from bot.moderation.posts import Origin
from bot.storage import incidents
from detector import Action, Word

_SAME_MOMENT = timedelta(seconds=1)
_MASKING_ROUNDS = 5


class _RefusedError(Exception):
    """The bot may not delete the message."""


async def remove(errand: Errand, incident: Incident) -> None:
    """Delete the message, and post its masked copy if the server wants one."""
    if incident.status in CLEARED and not errand.attempt.first_tried_at:
        why = "The message was left, since the incident was dismissed first."
        await errand.remark(incident, EventKind.FAILED, why, fate=Fate.POSTED)
        return
    try:
        was_there = await _delete(errand, incident)
    except _RefusedError:
        why = "The bot may not delete messages in that channel."
        await errand.remark(incident, EventKind.FAILED, why, fate=Fate.POSTED)
        return
    # A message that its author took back first must not come back as a copy.
    retried = errand.attempt.first_tried_at is not None and not errand.might_repeat
    wants_copy = incident.fate is Fate.MASKED and (was_there or retried)
    if wants_copy and await _post_masked(errand, incident):
        await errand.remark(incident, EventKind.MASKED)
    else:
        await errand.remark(incident, EventKind.REMOVED, fate=Fate.REMOVED)


async def time_out(errand: Errand, incident: Incident) -> None:
    """Time the member out, never shortening a time-out that is already running."""
    until = incident.timeout_until
    if until is None or until <= utcnow():
        return
    member = await find_member(errand.guild, incident.member_id)
    problem = timeout_problem(errand.guild, member)
    if member and not problem and (member.timed_out_until or until) <= until:
        try:
            await member.timeout(until, reason=f"Reconsider incident #{incident.id}")
        except discord.HTTPException as error:
            if is_passing(error):
                raise
            problem = "Discord refused it."
    if problem:
        await errand.remark(
            incident, EventKind.FAILED, f"No time-out. {problem}", timeout_until=None
        )
    else:
        await errand.remark(incident, EventKind.TIMED_OUT)


async def lift_timeout(errand: Errand, incident: Incident) -> None:
    """End this incident's time-out, but not one that somebody or something else imposed."""
    member = await find_member(errand.guild, incident.member_id)
    ours = datetime.fromisoformat(errand.details["until"])
    if not (
        member and member.timed_out_until and abs(member.timed_out_until - ours) < _SAME_MOMENT
    ):
        return
    async with errand.client.storage.read() as db:
        others = await incidents.latest_of_member(db, incident)
    running = [i.timeout_until for i in others if i.timeout_until and i.timeout_until > utcnow()]
    try:
        reason = f"Reconsider incident #{incident.id} was reversed"
        await member.timeout(max(running, default=None), reason=reason)
    except discord.Forbidden:
        await errand.remark(incident, EventKind.FAILED, "The time-out must be lifted by hand.")
    else:
        await errand.remark(incident, EventKind.TIMEOUT_LIFTED)


async def _delete(errand: Errand, incident: Incident) -> bool:
    if not may_delete_in(errand.guild.me, incident.channel_id):
        raise _RefusedError
    try:
        await errand.message(incident.channel_id, incident.message_id).delete()
    except discord.NotFound:
        return False
    except discord.HTTPException as error:
        if is_passing(error):
            raise
        raise _RefusedError from None
    return True


async def _post_masked(errand: Errand, incident: Incident) -> bool:
    if not incident.text or incident.origin is not Origin.MESSAGE:
        return False
    if not (hidden := await _words_to_hide(errand, incident.text, incident.words)):
        return False
    name = escape(incident.member_name or "Someone", 170)
    copy = f"**{name}** wrote:\n> {mask(incident.text, hidden, 1800)}"
    channel = errand.client.get_partial_messageable(incident.channel_id)
    with suppress(discord.Forbidden, discord.NotFound):
        await channel.send(copy, nonce=errand.attempt.nonce, suppress_embeds=True)
        return True
    return False


async def _words_to_hide(errand: Errand, text: str, words: Sequence[Word]) -> list[Word]:
    """Enough words that the rest is not flagged, or none: the copy is in the bot's name."""
    rules = rules_for(errand.client.settings.get(errand.guild.id))
    hidden: list[Word] = []
    for _ in range(_MASKING_ROUNDS):
        if not words:
            break
        hidden += words
        for word in words:
            text = text[: word.start] + " " * (word.end - word.start) + text[word.end :]
        [rest] = await errand.client.scorer.analyze([text], rules)
        if rest.action is Action.NONE:
            return hidden
        words = rest.words
    return []
