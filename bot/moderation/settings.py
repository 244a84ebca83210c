"""One server's settings."""

from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bot.errors import UserError
from detector import Action, Sensitivity

MAX_TIMEOUT_MINUTES = 28 * 24 * 60
MAX_LISTED_WORDS = 1000
MAX_RULE_TEXT = 500

WordList = Annotated[frozenset[str], Field(max_length=MAX_LISTED_WORDS)]


class Mode(StrEnum):
    """Whether the bot acts, only logs, or does not read at all."""

    WARN = "warn"
    OBSERVE = "observe"
    PAUSED = "paused"


class Removal(StrEnum):
    """What happens to a message that earns a warning."""

    OFF = "off"
    DELETE = "delete"
    MASK = "mask"


class Override(BaseModel):
    """A channel's or category's own values; None inherits."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sensitivity: Sensitivity | None = None
    hate: Action | None = None
    insult: Action | None = None
    swearing: Action | None = None


class GuildSettings(BaseModel):
    """What moderators have chosen. The defaults need no set-up and punish nobody."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    mode: Mode = Mode.WARN
    review_channel_id: int | None = None
    moderator_role_id: int | None = None
    sensitivity: Sensitivity = Sensitivity.NORMAL
    hate: Action = Action.WARN
    insult: Action = Action.WARN
    swearing: Action = Action.NONE
    overrides: dict[int, Override] = {}
    """By channel or category."""
    exempt_roles: frozenset[int] = frozenset()
    exempt_channels: frozenset[int] = frozenset()
    rule_text: str = Field(default="", max_length=MAX_RULE_TEXT)
    retention_days: int = Field(default=90, ge=1, le=365)
    removal: Removal = Removal.OFF
    ladder: tuple[Annotated[int, Field(ge=0, le=MAX_TIMEOUT_MINUTES)], ...] = ()
    """Minutes of time-out for the first, second... strike; the last step repeats."""
    strike_days: int = Field(default=30, ge=1, le=365)
    allowed: WordList = frozenset()
    blocked: WordList = frozenset()
    demoted: WordList = frozenset()
    """Words that only go to review, because moderators kept dismissing them."""
    restored: dict[str, datetime] = {}
    """When a word left `demoted`; earlier dismissals no longer count against it."""

    def changed(self, **fields: Any) -> Self:
        """A validated copy with some fields replaced."""
        current = {name: getattr(self, name) for name in type(self).model_fields}
        try:
            return self.model_validate(current | fields)
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0]).replace("_", " ")
            raise UserError(f"Cannot change {name}: {fault['msg']}.") from None

    @cached_property
    def ignored_channels(self) -> frozenset[int | None]:
        """The exempt channels and the review channel, where moderators must quote abuse."""
        return self.exempt_channels | {self.review_channel_id}
