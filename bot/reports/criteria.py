"""From the filters that a person typed, in Discord or the shell, to a search."""

from datetime import date
from typing import NamedTuple

from bot.errors import UserError
from bot.moderation.incidents import Status
from bot.storage.crypto import Cipher
from bot.storage.search import Filter
from detector.text import term_key


class Typed(NamedTuple):
    """The filters that arrive as text."""

    category: str | None
    status: str | None
    word: str | None
    since: str | None
    until: str | None


def parse(
    cipher: Cipher, guild_id: int, member_id: int | None, channel_id: int | None, typed: Typed
) -> Filter:
    """The search that was meant."""
    since, until = _day(typed.since), _day(typed.until)
    if since and until and since > until:
        raise UserError(f"The first day, {since}, is after the last, {until}.")
    status = Status(typed.status) if typed.status else None
    word_hash = cipher.digest(guild_id, word_key(typed.word)) if typed.word else None
    return Filter(guild_id, member_id, channel_id, typed.category, status, word_hash, since, until)


def word_key(term: str) -> str:
    """The form in which a word is listed and indexed."""
    if key := term_key(term):
        return key
    raise UserError("Give a word, a phrase or an emoji. Punctuation and links are not read.")


def _day(typed: str | None) -> date | None:
    try:
        return date.fromisoformat(typed.strip()) if typed else None
    except ValueError:
        raise UserError("Write a date as year-month-day, such as 2026-01-31.") from None
