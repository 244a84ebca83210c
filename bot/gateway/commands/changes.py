"""Changing a server's settings, and putting settings and changes into words."""

from collections.abc import Callable, Mapping
from typing import Any

from discord.utils import format_dt, utcnow

from bot.gateway.commands.durations import ladder_text
from bot.gateway.commands.gate import server_of
from bot.gateway.commands.pages import counted
from bot.gateway.interactions import Interaction
from bot.gateway.quoting import escape
from bot.gateway.review.embeds import who
from bot.moderation.settings import GuildSettings, Mode, Removal
from bot.storage.settings import SettingChange

_MODES = {
    Mode.WARN: "warn",
    Mode.OBSERVE: "observe only (nobody is messaged)",
    Mode.PAUSED: "paused (nothing is read)",
}
_ACTIONS = {"warn": "warn", "review": "review only", "none": "ignore"}
_REMOVALS = {Removal.OFF: "off", Removal.DELETE: "delete", Removal.MASK: "mask the words"}
_LOGGED_ITEMS = 10

# Each setting's name, and how to write its value, or one item of it if it is a collection.
_SETTINGS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "mode": ("Mode", _MODES.__getitem__),
    "review_channel_id": ("Review channel", lambda one: f"<#{one}>" if one else "none"),
    "moderator_role_id": ("Moderator role", lambda one: f"<@&{one}>" if one else "none"),
    "sensitivity": ("Sensitivity", str),
    "hate": ("Hate", _ACTIONS.__getitem__),
    "insult": ("Insults", _ACTIONS.__getitem__),
    "swearing": ("Swearing", _ACTIONS.__getitem__),
    "removal": ("Removal", _REMOVALS.__getitem__),
    "ladder": ("Time-outs by strike", ladder_text),
    "strike_days": ("Strikes last", lambda days: counted(days, "day")),
    "retention_days": ("Text is kept", lambda days: counted(days, "day")),
    "rule_text": ("Rule in the DM", lambda text: escape(text, 700) or "none"),
}
_COLLECTIONS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "exempt_roles": ("Exempt roles", "<@&{}>".format),
    "exempt_channels": ("Exempt channels", "<#{}>".format),
    "allowed": ("Allowed words", lambda key: escape(key, 80)),
    "blocked": ("Blocked words", lambda key: escape(key, 80)),
    "demoted": ("Review-only words", lambda key: escape(key, 80)),
}


async def change_settings(
    interaction: Interaction, change: Callable[[GuildSettings], GuildSettings]
) -> GuildSettings:
    """Save a change, logged under the name of whoever made it."""
    guild_id = server_of(interaction).id
    return await interaction.client.settings.update(guild_id, interaction.user.id, utcnow(), change)


def chosen(**options: Any) -> dict[str, Any]:
    """The options that were filled in."""
    return {name: value for name, value in options.items() if value is not None}


def setting_lines(settings: GuildSettings, *names: str) -> list[str]:
    """A line for each of some single-valued settings, or for all of them."""
    return [
        f"{_SETTINGS[name][0]}: **{_SETTINGS[name][1](getattr(settings, name))}**"
        for name in names or _SETTINGS
    ]


def override_text(channel_id: int | str, values: Mapping[str, Any]) -> str:
    """What a channel or category does differently."""
    parts = [
        f"{_SETTINGS[name][0].lower()} **{_SETTINGS[name][1](value)}**"
        for name, value in values.items()
        if value
    ]
    return f"<#{channel_id}>: {', '.join(parts) or 'no overrides'}"


def change_line(change: SettingChange) -> str:
    """A line of the settings log."""
    if change.setting in _SETTINGS:
        label, write = _SETTINGS[change.setting]
        what = f"{label}: {write(change.before)} → {write(change.after)}"
    elif change.setting in _COLLECTIONS:
        label, write = _COLLECTIONS[change.setting]
        sides = {"added": change.after, "removed": change.before}
        moves = [f"{verb} {_some([*map(write, items)])}" for verb, items in sides.items() if items]
        what = f"{label}: {'; '.join(moves)}"
    else:
        overrides = {channel_id: {} for channel_id in change.before} | change.after
        what = "Override in " + _some([override_text(*pair) for pair in overrides.items()])
    return f"{format_dt(change.at, 'R')} by {who(change.actor_id)}\n{what}"


def _some(items: list[str]) -> str:
    rest = len(items) - _LOGGED_ITEMS
    return ", ".join(items[:_LOGGED_ITEMS]) + (f" and {rest:,} more" if rest > 0 else "")
