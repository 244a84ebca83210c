"""Using the commands as a person does. Every answer is checked to be private."""

import re

from tests.bot.server import shown


def reply(result):
    assert result.acknowledged
    message = result.followups[-1] if result.followups else result.response
    assert message.ephemeral
    return message


async def run(member, name, /, where=None, **options):
    """Run a command, by default in #general, and return its answer."""
    return reply(await member.slash(where or member.guild.channels["general"], name, **options))


async def read(member, name, /, **options):
    """The text of a command's answer."""
    return shown(await run(member, name, **options))


async def press(member, message, label):
    """Click a button under an answer, and return the answer to that."""
    result = await member.click(message, label=label)
    return reply(result) if result.followups or result.response else message


async def suggest(member, name, option, typed=""):
    choices = await member.autocomplete(member.guild.channels["general"], name, option, typed)
    return [choice["value"] for choice in choices]


async def report(member, message, reason=""):
    """Use the message menu, and the form if one opens."""
    result = await member.context_menu(
        member.guild.channels["general"], "Report to moderators", message
    )
    return reply(await member.submit_modal(result, {"note": reason}) if result.modal else result)


def buttons(message):
    return [button["label"] for row in message.components for button in row["components"]]


def numbers(message):
    """The incidents in a list, in order."""
    return [int(number) for number in re.findall(r"\*\*#(\d+)\*\*", shown(message))]


async def download(message):
    [attachment] = message.attachments
    return await attachment.read()
