"""An incident and its history."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from bot.moderation.posts import Origin, Reply
from detector import Action, Category, Scores, Word

ERASED_ID = 0
"""Stands in for a moderator or reporter who has erased their data."""


class Status(StrEnum):
    """Where an incident stands."""

    OPEN = "open"
    APPEALED = "appealed"
    UPHELD = "upheld"
    DISMISSED = "dismissed"
    OVERTURNED = "overturned"
    """Dismissed after an appeal."""
    CORRECTED = "corrected"
    """Closed by the member taking the message back."""
    EXPIRED = "expired"
    """Its text expired before anyone decided."""


WAITING = (Status.OPEN, Status.APPEALED)
CLEARED = (Status.DISMISSED, Status.OVERTURNED)


class DmState(StrEnum):
    """What became of the warning."""

    NONE = "none"
    PENDING = "pending"
    SENT = "sent"
    CLOSED = "closed"
    OPTED_OUT = "opted_out"
    COOLDOWN = "cooldown"
    REPEAT = "repeat"
    LIMITED = "limited"
    PAUSED = "paused"
    STALE = "stale"
    FAILED = "failed"
    UNKNOWN = "unknown"

    @property
    def description(self) -> str:
        """The state in a moderator's words."""
        return _DM_DESCRIPTIONS[self]


_DM_DESCRIPTIONS = {
    DmState.NONE: "Not sent",
    DmState.PENDING: "Being sent",
    DmState.SENT: "Delivered",
    DmState.CLOSED: "Not delivered: their DMs are closed, or they left",
    DmState.OPTED_OUT: "Not sent: they stopped these DMs",
    DmState.COOLDOWN: "Not sent: they were warned minutes ago",
    DmState.REPEAT: "Not sent: they were already warned about this message",
    DmState.LIMITED: "Not sent: the bot's limit on new DMs was reached",
    DmState.PAUSED: "Not sent: Discord is refusing the bot's DMs",
    DmState.STALE: "Not sent: it was too late to be of use",
    DmState.FAILED: "Not delivered: Discord refused it",
    DmState.UNKNOWN: "Unknown: sending was interrupted",
}


class Fate(StrEnum):
    """What became of the message."""

    POSTED = "posted"
    EDITED = "edited"
    """Edited until nothing was flagged."""
    DELETED = "deleted"
    REMOVED = "removed"
    """Deleted by a moderator or by the bot."""
    MASKED = "masked"


STILL_THERE = (Fate.POSTED, Fate.EDITED)
TAKEN_BACK = (Fate.EDITED, Fate.DELETED)
TAKEN_DOWN = (Fate.REMOVED, Fate.MASKED)


class EventKind(StrEnum):
    """A line of an incident's history. The value reads as a label once its _ is a space."""

    REPORTED = "reported"
    EDITED = "edited"
    EDITED_CLEAN = "edited_clean"
    DELETED = "deleted"
    REMOVED = "message_removed"
    MASKED = "message_masked"
    APPEALED = "appealed"
    UPHELD = "upheld"
    DISMISSED = "dismissed"
    OVERTURNED = "overturned"
    ALLOWED = "word_allowed"
    REOPENED = "reopened"
    NOTE = "note"
    TIMED_OUT = "timed_out"
    TIMEOUT_LIFTED = "timeout_lifted"
    FAILED = "action_failed"


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened to an incident; no actor means the bot."""

    incident_id: int
    kind: EventKind
    at: datetime
    actor_id: int | None = None
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Incident:
    """A flagged or reported message, decrypted."""

    id: int
    guild_id: int
    channel_id: int
    message_id: int
    member_id: int
    top_role_id: int | None
    created_at: datetime
    origin: Origin
    webhook: bool
    observed: bool
    """Logged in observe mode, so never a strike."""
    reported: bool
    category: Category | None
    """None for a report in which the detector found nothing."""
    action: Action
    scores: Scores
    slur: bool
    status: Status
    fate: Fate
    dm_state: DmState
    text: str | None
    """None once it has expired; `member_name`, `words` and `reply` go with it."""
    member_name: str | None
    words: tuple[Word, ...]
    reply: Reply | None
    decided_by: int | None
    decided_at: datetime | None
    appealed_at: datetime | None
    timeout_until: datetime | None
    burst_id: int | None
    dm_channel_id: int | None
    dm_message_id: int | None
    card_channel_id: int | None
    card_message_id: int | None

    @property
    def confidence(self) -> float:
        """The score behind the category."""
        return confidence(self.category, self.scores)

    @property
    def link(self) -> str:
        """The address that jumps to the message or thread."""
        channel = f"https://discord.com/channels/{self.guild_id}/{self.channel_id}"
        return channel if self.origin is Origin.TITLE else f"{channel}/{self.message_id}"

    @property
    def warned(self) -> bool:
        """Whether the member has, may have or is about to get a DM about it."""
        return self.dm_state in (DmState.PENDING, DmState.SENT, DmState.UNKNOWN)

    @property
    def needs_card(self) -> bool:
        """Whether it should have a card of its own, not just a share in its burst's."""
        singled_out = self.burst_id is None or self.reported or self.status is Status.APPEALED
        return self.status in WAITING and singled_out

    @property
    def removable(self) -> bool:
        """Whether there is still a message to delete."""
        return self.fate in STILL_THERE and self.origin is not Origin.TITLE

    @property
    def allowable_word(self) -> Word | None:
        """The word that dismissing may also allow: never in hate, a slur or an identity term."""
        if self.category is Category.HATE or any(
            word.protected or word.slur or word.blocked for word in self.words
        ):
            return None
        return max(self.words, key=lambda word: word.salience, default=None)


def confidence(category: Category | None, scores: Scores) -> float:
    """The score behind a category."""
    match category:
        case Category.HATE:
            return scores.hate
        case Category.INSULT:
            return min(scores.offensive, scores.targeted)
        case Category.BLOCKED:
            return 1.0
        case _:
            return scores.offensive


APPEAL_SEVERITY = 10_000
REPORT_SEVERITY = 1_500
_CATEGORY_SEVERITY = {Category.HATE: 4_000, Category.INSULT: 2_000, Category.BLOCKED: 1_000}


def severity(category: Category | None, scores: Scores, slur: bool) -> int:
    """A place in the queue, higher first. An appeal and a report each add to it."""
    base = _CATEGORY_SEVERITY.get(category, 0) if category else 1_000
    return base + 500 * slur + round(400 * confidence(category, scores))
