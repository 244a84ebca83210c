"""What an edit or a deletion means for an incident."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from bot.moderation.incidents import CLEARED, TAKEN_BACK, Fate, Incident, Status
from bot.moderation.policy import Finding
from detector import Action, Category

REPEAT_WINDOW = timedelta(days=1)


def is_clean_edit(incident: Incident, edit: Finding) -> bool:
    """Whether the edit took out what was flagged. The detector cannot clear what it never saw."""
    return edit.action is Action.NONE and (incident.warned or not incident.reported)


def is_new_offence(incident: Incident, edit: Finding) -> bool:
    """Whether an edit says something that the message's latest incident does not cover."""
    if edit.action is Action.NONE:
        return False
    return (
        incident.fate is Fate.EDITED
        or edit.analysis.category is not incident.category
        or (edit.action is Action.WARN and incident.action is not Action.WARN)
        or not {word.key for word in edit.analysis.words} <= {word.key for word in incident.words}
    )


def closes_itself(incident: Incident, others: Iterable[Incident], now: datetime) -> bool:
    """Whether taking the message back ends the matter, given the member's other incidents."""
    mild = not (incident.category is Category.HATE or incident.slur or incident.reported)
    habit = any(
        other.id != incident.id
        and other.fate in TAKEN_BACK
        and other.status not in CLEARED
        and now - other.created_at < REPEAT_WINDOW
        for other in others
    )
    return incident.status is Status.OPEN and incident.warned and mild and not habit
