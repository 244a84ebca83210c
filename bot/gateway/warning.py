"""The DM that a member gets. It is short and kind, and shows no scores."""

import discord

from bot.gateway.quoting import escape, quote
from bot.moderation.incidents import CLEARED, TAKEN_BACK, Fate, Incident, Status
from bot.moderation.posts import Origin
from bot.moderation.settings import MAX_RULE_TEXT
from detector import Category

_NAMED_WORDS = 5
_QUOTE_LENGTH = 900
_WHAT = {
    Origin.TITLE: "thread title",
    Origin.FORWARD: "forwarded message",
    Origin.POLL: "poll",
    Origin.ATTACHMENT: "attachment's description",
}
_WHY = {
    Category.HATE: "may hurt people for who they are",
    Category.INSULT: "may come across as an attack on someone",
    Category.SWEARING: "has language that this server would rather avoid",
    Category.BLOCKED: "has a word that this server does not allow",
    None: "may have hurt someone",
}


def warning_embed(incident: Incident, server_name: str, rule_text: str) -> discord.Embed:
    """The DM as it should read now: a warning, thanks, or word that it was withdrawn."""
    server = f"**{escape(server_name, 220)}**"
    message = f"[your {_WHAT.get(incident.origin, 'message')}]({incident.link})"
    if incident.status in CLEARED:
        text = (
            f"A moderator of {server} looked at {message} and found it fine. Sorry to trouble you."
        )
        return discord.Embed(
            title="This warning was withdrawn", description=text, colour=discord.Colour.green()
        )
    if incident.fate in TAKEN_BACK and incident.status in (Status.OPEN, Status.CORRECTED):
        return _thanks(incident, server, message)
    embed = discord.Embed(
        title="Would you reconsider this?",
        description=_warning_text(incident, server, message),
        colour=discord.Colour.gold(),
    )
    if rule_text:
        embed.add_field(name="This server's rule", value=escape(rule_text, 2 * MAX_RULE_TEXT + 1))
    if news := _news(incident):
        embed.add_field(name="Update", value=news, inline=False)
    return embed.set_footer(text="Automatic, so it can be wrong. Only you and moderators see this.")


def outcome_text(incident: Incident, server_name: str) -> str:
    """The answer to an appeal."""
    opening = f"A moderator of **{escape(server_name, 220)}** read your appeal"
    if incident.status in CLEARED:
        return f"{opening} and agreed with you. The warning is withdrawn and does not count."
    return f"{opening} and decided that the warning stands."


def _warning_text(incident: Incident, server: str, message: str) -> str:
    lines = [f"In {server}, {message} {_WHY[incident.category]}."]
    if incident.text:
        lines.append(f"> {quote(incident.text, incident.words, _QUOTE_LENGTH)}")
    # Slurs first, so that they are named even among many words.
    ranked = sorted(incident.words, key=lambda word: (not word.slur, -word.salience))
    named = {word.key: word for word in reversed(ranked[:_NAMED_WORDS])}
    words = sorted(named.values(), key=lambda word: word.start)
    if words:
        listed = ", ".join(f"**{escape(word.text, 120)}**" for word in words)
        lines.append(f"What stood out: {listed}.")
    if slurs := [f"**{escape(word.text, 120)}**" for word in words if word.slur]:
        verb = "reads as a slur" if len(slurs) == 1 else "read as slurs"
        lines.append(f"{', '.join(slurs)} {verb} here.")
    if incident.fate is Fate.POSTED:
        way = "change" if incident.origin is Origin.TITLE else "edit or delete"
        lines.append(f"If that is not how you meant it, you can {way} it.")
    elif incident.fate is Fate.REMOVED:
        lines.append("It has been taken down. You are welcome to say it another way.")
    elif incident.fate is Fate.MASKED:
        lines.append("It has been replaced by a copy with the hurtful words hidden.")
    return "\n\n".join(lines)


def _thanks(incident: Incident, server: str, message: str) -> discord.Embed:
    change = "changed" if incident.fate is Fate.EDITED else "gone"
    ending = (
        "That settles it, and it does not count against you."
        if incident.status is Status.CORRECTED
        else "The moderators may still look at the original."
    )
    return discord.Embed(
        title="Thank you for reconsidering",
        description=f"In {server}, {message} is now {change}. {ending}",
        colour=discord.Colour.green(),
    )


def _news(incident: Incident) -> str:
    lines = []
    if incident.status is Status.APPEALED:
        lines.append("Your appeal is with the moderators. You will hear the outcome here.")
    elif incident.status is Status.UPHELD:
        lines.append("A moderator looked at this and agreed with the warning.")
    if incident.timeout_until:
        lines.append(f"You are timed out until {discord.utils.format_dt(incident.timeout_until)}.")
    return "\n".join(lines)
