"""The ladder of time-outs, as moderators type it."""

import re
from collections.abc import Sequence

from bot.errors import UserError
from bot.moderation.settings import MAX_TIMEOUT_MINUTES

MOST_STEPS = 10
_MINUTES = {"w": 7 * 24 * 60, "d": 24 * 60, "h": 60, "m": 1}
_STEP = re.compile(r"(\d{1,6}) ?(?:(w)(?:eeks?)?|(d)(?:ays?)?|(h)(?:ours?)?|(m)(?:in(?:ute)?s?)?)")


def parse_ladder(typed: str) -> tuple[int, ...]:
    """Minutes for each strike, from text such as "none, 10m, 1h, 1d"; "off" gives no steps."""
    steps = tuple(_minutes(step.strip()) for step in typed.lower().strip(" ,").split(","))
    if len(steps) > MOST_STEPS:
        raise UserError(f"A ladder has {MOST_STEPS} steps at most. The last one repeats.")
    if max(steps) > MAX_TIMEOUT_MINUTES:
        raise UserError("Discord allows a time-out of 28 days at most.")
    return steps if any(steps) else ()


def ladder_text(steps: Sequence[int]) -> str:
    """The text that `parse_ladder` reads back."""
    return ", ".join(_step_text(minutes) for minutes in steps) or "off"


def _minutes(step: str) -> int:
    if step in ("0", "none", "off"):
        return 0
    if match := _STEP.fullmatch(step):
        return int(match[1]) * _MINUTES["".join(match.groups("")[1:])]
    raise UserError("Write a time-out for each strike, such as `none, 10m, 1h, 1d`, or `off`.")


def _step_text(minutes: int) -> str:
    unit = next(unit for unit, size in _MINUTES.items() if minutes % size == 0)
    return f"{minutes // _MINUTES[unit]}{unit}" if minutes else "none"
