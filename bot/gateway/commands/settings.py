"""/settings: moderators read them; those with Manage Server change them."""

from typing import Any, Literal

import discord
from discord import app_commands
from discord.app_commands import Choice

from bot.errors import UserError
from bot.gateway.commands import suggestions
from bot.gateway.commands.buttons import answer, on_click
from bot.gateway.commands.changes import (
    change_line,
    change_settings,
    chosen,
    override_text,
    setting_lines,
)
from bot.gateway.commands.durations import parse_ladder
from bot.gateway.commands.gate import Access, server_of
from bot.gateway.commands.pages import answer_page, pages_of, panel
from bot.gateway.interactions import Interaction
from bot.moderation.settings import MAX_RULE_TEXT, GuildSettings, Override

_LOG_PAGE = 8
_MANAGERS = {"access": Access.MANAGER}
_DETECTION = {
    "sensitivity": "High flags more, and makes more mistakes",
    "hate": "What to do about hate",
    "insults": "What to do about insults and threats",
    "swearing": "What to do about swearing that is aimed at nobody",
}
_LADDERS = {
    "off": "off",
    "none, 10m, 1h, 1d": "none, 10m, 1h, 1d (the first strike is only a warning)",
    "10m, 1h, 1d, 1w": "10m, 1h, 1d, 1w",
}

Act = Literal["warn", "review", "ignore"]
OwnAct = Literal["warn", "review", "ignore", "inherit"]
Days = app_commands.Range[int, 1, 365]
Channel = discord.abc.GuildChannel | discord.Thread

group = app_commands.Group(name="settings", description="How the bot acts here.", guild_only=True)


@group.command()
async def show(interaction: Interaction) -> None:
    """See every setting, override and exemption."""
    await settings_page.handler(interaction, "0")


@group.command()
async def log(interaction: Interaction) -> None:
    """See who changed which setting or word list, newest first."""
    await log_page.handler(interaction)


@group.command(extras=_MANAGERS)
@app_commands.describe(**_DETECTION)
async def detection(
    interaction: Interaction,
    sensitivity: Literal["low", "normal", "high"] | None = None,
    hate: Act | None = None,
    insults: Act | None = None,
    swearing: Act | None = None,
) -> None:
    """Choose the sensitivity, and the action for hate, insults and swearing."""
    values = _detection(sensitivity, hate, insults, swearing)
    await _save(interaction, values, shown=tuple(Override.model_fields))


@group.command(extras=_MANAGERS)
@app_commands.describe(channel="A channel, category or thread", **_DETECTION)
async def override(
    interaction: Interaction,
    channel: Channel,
    sensitivity: Literal["low", "normal", "high", "inherit"] | None = None,
    hate: OwnAct | None = None,
    insults: OwnAct | None = None,
    swearing: OwnAct | None = None,
) -> None:
    """Give a channel or category its own values, which its threads inherit."""
    values = _detection(sensitivity, hate, insults, swearing)

    def change(settings: GuildSettings) -> GuildSettings:
        overrides = dict(settings.overrides)
        own = Override.model_validate(overrides.pop(channel.id, Override()).model_dump() | values)
        return settings.changed(
            overrides=overrides | ({} if own == Override() else {channel.id: own})
        )

    own = (await change_settings(interaction, change)).overrides.get(channel.id, Override())
    await answer(interaction, content=override_text(channel.id, own.model_dump()))


@group.command(extras=_MANAGERS)
@app_commands.describe(role="Its members are not read", channel="A channel, category or thread")
async def exempt(
    interaction: Interaction, role: discord.Role | None = None, channel: Channel | None = None
) -> None:
    """Stop reading a role's or a channel's messages."""
    if role and role.is_default():
        raise UserError("To stop reading everyone, pause the bot with /setup.")
    roles, channels, names = _targets(role, channel)
    await change_settings(
        interaction,
        lambda s: s.changed(
            exempt_roles=s.exempt_roles | roles, exempt_channels=s.exempt_channels | channels
        ),
    )
    await answer(interaction, content=f"Now exempt: {names}. Members' reports still reach you.")


@group.command(extras=_MANAGERS)
@app_commands.describe(role="An exempt role", channel="An exempt channel, category or thread")
async def unexempt(
    interaction: Interaction, role: discord.Role | None = None, channel: Channel | None = None
) -> None:
    """Read an exempt role's or channel's messages again."""
    roles, channels, names = _targets(role, channel)

    def change(s: GuildSettings) -> GuildSettings:
        if not (roles <= s.exempt_roles and channels <= s.exempt_channels):
            raise UserError("Nothing changed: /settings show lists what is exempt.")
        return s.changed(
            exempt_roles=s.exempt_roles - roles, exempt_channels=s.exempt_channels - channels
        )

    await change_settings(interaction, change)
    await answer(interaction, content=f"No longer exempt: {names}.")


@group.command(extras=_MANAGERS)
@app_commands.describe(text="Your rule, in plain text; leave it out to remove the rule")
async def rule(
    interaction: Interaction, text: app_commands.Range[str, 1, MAX_RULE_TEXT] | None = None
) -> None:
    """Add this server's own rule to the warning that members get."""
    await _save(interaction, {"rule_text": (text or "").strip()})


@group.command(extras=_MANAGERS)
@app_commands.describe(days="From 1 to 365; the default is 90")
async def retention(interaction: Interaction, days: Days) -> None:
    """Choose how long the text of incidents is kept."""
    note = "Older text and its cards are deleted within a day, and cannot be brought back."
    await _save(interaction, {"retention_days": days}, note=note)


@group.command(extras=_MANAGERS)
@app_commands.describe(action="mask replaces it with a copy in which the words are hidden")
async def removal(interaction: Interaction, action: Literal["off", "delete", "mask"]) -> None:
    """Choose whether a message that earns a warning is also taken down."""
    note = "This acts before any moderator has looked, and needs Manage Messages."
    await _save(interaction, {"removal": action}, note=None if action == "off" else note)


async def _ladders(interaction: Interaction, typed: str) -> list[Choice[str]]:
    return suggestions.matching(typed, _LADDERS.items())


@group.command(extras=_MANAGERS)
@app_commands.describe(
    ladder="A time-out for each strike, such as: none, 10m, 1h, 1d. Or: off",
    strike_days="How many days a strike lasts; the default is 30",
)
@app_commands.autocomplete(ladder=_ladders)
async def timeouts(
    interaction: Interaction, ladder: str | None = None, strike_days: Days | None = None
) -> None:
    """Time members out as they collect strikes."""
    values = chosen(ladder=ladder and parse_ladder(ladder), strike_days=strike_days)
    note = "A strike is an incident that a moderator upheld. The ladder's last step repeats."
    await _save(interaction, values, shown=("ladder", "strike_days"), note=note)


@on_click(Access.MODERATOR)
async def settings_page(interaction: Interaction, page: str) -> None:
    """One page of the settings."""
    settings = interaction.client.settings.get(server_of(interaction).id)
    lines = [
        *setting_lines(settings),
        *(
            f"Override in {override_text(i, own.model_dump())}"
            for i, own in settings.overrides.items()
        ),
        *(f"Exempt: <#{channel_id}>" for channel_id in sorted(settings.exempt_channels)),
        *(f"Exempt: <@&{role_id}>" for role_id in sorted(settings.exempt_roles)),
    ]
    await answer_page(interaction, "Settings", lines, page, settings_page)


@on_click(Access.MODERATOR)
async def log_page(interaction: Interaction, skip: str = "0") -> None:
    """The changes that follow the newest `skip`."""
    store, guild_id = interaction.client.settings, server_of(interaction).id
    changes = await store.log(guild_id, _LOG_PAGE + 1, int(skip))
    lines = pages_of([change_line(change) for change in changes[:_LOG_PAGE]])[0]
    buttons = [log_page.button("Newest")] if int(skip) else []
    if len(changes) > len(lines):
        buttons.append(log_page.button("Older", int(skip) + len(lines)))
    await answer(interaction, buttons, embed=panel("Changes", lines or ["Nothing was changed."]))


def _detection(*typed: str | None) -> dict[str, str | None]:
    meanings = {"ignore": "none", "inherit": None}
    values = chosen(**dict(zip(Override.model_fields, typed, strict=True)))
    return {name: meanings.get(value, value) for name, value in values.items()}


def _targets(role: discord.Role | None, channel: Channel | None) -> tuple[set[int], set[int], str]:
    if not (role or channel):
        raise UserError("Choose a role, a channel or both.")
    names = " and ".join(target.mention for target in (role, channel) if target)
    return {role.id} if role else set(), {channel.id} if channel else set(), names


async def _save(
    interaction: Interaction,
    values: dict[str, Any],
    shown: tuple[str, ...] = (),
    note: str | None = None,
) -> None:
    settings = await change_settings(interaction, lambda current: current.changed(**values))
    lines = setting_lines(settings, *(shown or values))
    await answer(interaction, embed=panel("Saved" if values else "Settings", lines, note))
