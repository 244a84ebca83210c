"""/words: the server's own lists of allowed, blocked and review-only words."""

from collections.abc import Collection

from discord import app_commands
from discord.app_commands import Choice

from bot.errors import UserError
from bot.gateway.commands import suggestions
from bot.gateway.commands.buttons import answer, on_click
from bot.gateway.commands.changes import change_settings
from bot.gateway.commands.gate import Access, server_of
from bot.gateway.commands.pages import answer_page
from bot.gateway.interactions import Interaction
from bot.gateway.quoting import escape
from bot.moderation.settings import MAX_LISTED_WORDS, GuildSettings
from bot.reports.criteria import word_key

LONGEST_TERM = 60
_LISTS = {"allowed": "allowed", "blocked": "blocked", "demoted": "review only"}
_WORDS_A_LINE = 10
_SEPARATED = "A word or phrase, or several with commas between them"

Terms = app_commands.Range[str, 1, 2000]

group = app_commands.Group(name="words", description="This server's word lists.", guild_only=True)


@group.command()
@app_commands.describe(
    words=_SEPARATED, even_slurs="Allow it although it may be a slur or name a group"
)
@app_commands.autocomplete(words=suggestions.dismissed_words)
async def allow(interaction: Interaction, words: Terms, even_slurs: bool = False) -> None:
    """Stop a word from counting, however it is spelt."""
    keys = _keys(words)
    if not even_slurs:
        is_protected = interaction.client.scorer.is_protected
        if risky := [key for key in keys if await is_protected(key)]:
            raise UserError(
                f"Nothing changed: {_listed(risky)} may be a slur or name a group, so allowing it "
                "could hide hate. If you are sure, run this again with `even_slurs: True`."
            )
    await change_settings(interaction, lambda settings: _moved(settings, keys, "allowed"))
    await answer(interaction, content=f"Allowed, and no longer counted: {_listed(keys)}.")


@group.command()
@app_commands.describe(words=_SEPARATED)
async def block(interaction: Interaction, words: Terms) -> None:
    """Always warn about a word, however it is spelt."""
    keys = _keys(words)
    await change_settings(interaction, lambda settings: _moved(settings, keys, "blocked"))
    await answer(interaction, content=f"Blocked, as whole words: {_listed(keys)}.")


async def _listed_words(interaction: Interaction, typed: str) -> list[Choice[str]]:
    settings = interaction.client.settings.get(server_of(interaction).id)
    labels = (
        (key, f"{key} ({label})")
        for name, label in _LISTS.items()
        for key in sorted(getattr(settings, name))
    )
    return suggestions.matching(typed, labels)


@group.command()
@app_commands.describe(words=_SEPARATED)
@app_commands.autocomplete(words=_listed_words)
async def remove(interaction: Interaction, words: Terms) -> None:
    """Take a word off the allowed, blocked or review-only list."""
    settings = interaction.client.settings.get(server_of(interaction).id)
    listed = settings.allowed | settings.blocked | settings.demoted
    # A card can list a phrase that is longer than these commands take.
    keys = {words} if words in listed else _keys(words)
    if unknown := keys - listed:
        raise UserError(f"Nothing changed: {_listed(unknown)} is on no list. See /words list.")
    await change_settings(interaction, lambda current: _moved(current, keys, None))
    await answer(interaction, content=f"Treated like any other word again: {_listed(keys)}.")


@group.command(name="list")
async def list_words(interaction: Interaction) -> None:
    """See the allowed, blocked and review-only words."""
    await words_page.handler(interaction, "0")


@on_click(Access.MODERATOR)
async def words_page(interaction: Interaction, page: str) -> None:
    """One page of the three lists."""
    settings = interaction.client.settings.get(server_of(interaction).id)
    lines = []
    for name, label in _LISTS.items():
        keys = [escape(key, 130) for key in sorted(getattr(settings, name))]
        rows = [", ".join(keys[i : i + _WORDS_A_LINE]) for i in range(0, len(keys), _WORDS_A_LINE)]
        lines += [f"**{label.capitalize()}:** {row}" for row in rows or ["none"]]
    if settings.demoted:
        lines.append("\nA word drops to review only when moderators keep dismissing its flags.")
    await answer_page(interaction, "Word lists", lines, page, words_page)


def _keys(typed: str) -> set[str]:
    keys = {word_key(term) for term in typed.split(",") if term.strip()} or {word_key(typed)}
    if any(len(key) > LONGEST_TERM for key in keys):
        raise UserError(
            f"A word or phrase has {LONGEST_TERM} characters at most. Put commas between them."
        )
    return keys


def _moved(settings: GuildSettings, keys: set[str], destination: str | None) -> GuildSettings:
    """A word is on one list at most."""
    lists = {name: getattr(settings, name) - keys for name in _LISTS}
    if destination:
        lists[destination] |= keys
        if len(lists[destination]) > MAX_LISTED_WORDS:
            raise UserError(
                f"A list holds {MAX_LISTED_WORDS:,} words. Make room with /words remove."
            )
    return settings.changed(**lists)


def _listed(keys: Collection[str]) -> str:
    return f"**{escape(', '.join(sorted(keys)), 1500)}**"
