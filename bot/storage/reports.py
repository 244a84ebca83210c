"""Members' reports of messages."""

from dataclasses import replace
from datetime import datetime

from bot.moderation.incidents import REPORT_SEVERITY, Event, EventKind, Incident, Status
from bot.moderation.policy import Finding
from bot.moderation.posts import Origin
from bot.moderation.settings import GuildSettings, Mode
from bot.storage import cards, incidents, tables, totals
from bot.storage.session import Session
from bot.storage.totals import Metric
from detector import Action


async def file(
    db: Session,
    finding: Finding,
    settings: GuildSettings,
    reporter_id: int,
    note: str | None,
    now: datetime,
) -> Incident:
    """Add a report to the incident that holds this text, or open one. Nobody is warned."""
    post = finding.post
    known = (await incidents.of_messages(db, [post.message_id]))[post.message_id]
    texts = {passage.text for passage in post.passages}
    same = [one for one in known if one.origin is not Origin.TITLE and one.text in texts]
    if same:
        incident = same[-1]
    else:
        row = incidents.to_row(db.cipher, replace(finding, action=Action.REVIEW), now)
        [incident] = await incidents.add(db, [row | {"observed": settings.mode is Mode.OBSERVE}])
        await totals.add_incidents(db, [incident])
    if not incident.reported:
        # A moderator's decision stands; a self-correction that a member disputes does not.
        status = Status.OPEN if incident.status is Status.CORRECTED else incident.status
        severity = tables.incidents.c.severity + REPORT_SEVERITY
        await incidents.update(db, [incident.id], reported=True, status=status, severity=severity)
        await totals.add(db, totals.tally([incident], Metric.REPORTED))
        incident = replace(incident, reported=True, status=status)
    await incidents.log(db, [Event(incident.id, EventKind.REPORTED, now, reporter_id, note)])
    await cards.refresh(db, [incident], now)
    return incident
