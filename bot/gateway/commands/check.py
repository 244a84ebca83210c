"""/check: what the bot would make of a text."""

from discord import app_commands

from bot.gateway.commands.buttons import answer
from bot.gateway.commands.gate import server_of
from bot.gateway.commands.incidents import Place
from bot.gateway.commands.pages import panel
from bot.gateway.extract import channel_chain
from bot.gateway.interactions import Interaction
from bot.gateway.quoting import escape, quote
from bot.gateway.review.embeds import TITLES
from bot.moderation.policy import decide, in_channel, rules_for
from bot.moderation.settings import GuildSettings, Mode
from detector import Action, Word

_SHOWN_WORDS = 8
_OUTCOMES = {
    Action.NONE: "Nothing would happen.",
    Action.REVIEW: "It would go to the moderators for review, with no warning.",
    Action.WARN: "Its author would be warned, and the moderators would see it.",
}


@app_commands.command()
@app_commands.guild_only()
@app_commands.describe(text="The text to try", channel="Apply this channel's overrides too")
async def check(
    interaction: Interaction, text: app_commands.Range[str, 1, 4000], channel: Place | None = None
) -> None:
    """See what this server's settings would do with a text. Nothing is stored or sent."""
    channels = channel_chain(channel) if channel else ()
    settings = in_channel(interaction.client.settings.get(server_of(interaction).id), channels)
    [analysis] = await interaction.client.scorer.analyze([text], rules_for(settings))
    outcome = _outcome(decide(analysis, settings), settings, channels)
    title = TITLES[analysis.category] if analysis.category else "Nothing found"
    embed = panel(title, [f"> {quote(text, analysis.words, 1500)}", "", outcome])
    if analysis.words:
        ranked = sorted(analysis.words, key=lambda word: -word.salience)[:_SHOWN_WORDS]
        embed.add_field(name="Words and salience", value="\n".join(map(_word, ranked)))
    scores = analysis.scores._asdict().items()
    embed.add_field(name="Scores", value="\n".join(f"{k.capitalize()} {v:.0%}" for k, v in scores))
    await answer(interaction, embed=embed)


def _outcome(action: Action, settings: GuildSettings, channels: tuple[int, ...]) -> str:
    if not settings.ignored_channels.isdisjoint(channels):
        return "Nothing would happen, since the bot does not read that channel."
    if settings.mode is Mode.PAUSED:
        return f"The bot is paused. Once it is back in warn mode: {_OUTCOMES[action].lower()}"
    if settings.mode is Mode.OBSERVE and action is Action.WARN:
        return "It would be logged. In warn mode its author would be warned too."
    return _OUTCOMES[action]


def _word(word: Word) -> str:
    mark = " (slur)" if word.slur else " (blocked)" if word.blocked else ""
    return f"{escape(word.text, 80)} {word.salience:.2f}{mark}"
