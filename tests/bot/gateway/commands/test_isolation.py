"""Nobody reads or changes what is not theirs, by any command, autocompletion or button."""

import discord
from discord import app_commands

from bot.gateway.commands import buttons, filters
from bot.gateway.commands.gate import Access
from bot.storage.search import MAX_NUMBER, Filter
from tests.bot.seeding import seed
from tests.bot.server import shown
from tests.bot.using import download, press, read, reply, run, suggest

SECRET = "zanzibar"
SAMPLES = {"text": "hello", "words": "hello", "number": 1, "days": 7, "action": "off"}
FOR_MANAGERS = {"setup", "settings"}
READ_ONLY = {"settings show", "settings log"}


def slash_commands(server):
    """Every command, with a value for each required option."""
    samples = SAMPLES | {"channel": server.general}
    return {
        command: {one.name: samples[one.name] for one in command.parameters if one.required}
        for command in server.client.tree.walk_commands()
        if isinstance(command, app_commands.Command)
    }


def autocompleted(server):
    return [
        (command.qualified_name, option.name)
        for command in slash_commands(server)
        for option in command.parameters
        if option.autocomplete
    ]


async def click_copy(server, member, name, *state):
    """Click a button that the bot never showed this person."""
    custom_id = ":".join(["cmd", name, *map(str, state)])
    view = discord.ui.View().add_item(discord.ui.Button(label="Copy", custom_id=custom_id))
    view.stop()
    message = await server.client.get_channel(server.general.id).send("A copy", view=view)
    result = await member.click(message, label="Copy")
    return result.followups[-1] if result.followups else result.response


async def with_secrets(server):
    await seed(server.client.storage, server.guild.id, {"text": f"you {SECRET}", "name": SECRET})
    await press(server.mod, await run(server.mod, "incidents show", number=1), "Dismiss")
    await seed(server.client.storage, server.guild.id, {"text": f"you {SECRET}"})
    await server.configure(blocked={SECRET}, rule_text=SECRET)


async def test_members_are_refused_even_where_the_server_shows_them_the_command(server):
    await with_secrets(server)
    [setup] = [one for one in await server.client.tree.fetch_commands() if one.name == "setup"]
    server.guild.set_command_permissions(setup, {server.guild.default_role: True})
    before = server.settings
    for command, options in slash_commands(server).items():
        name = command.qualified_name
        if name != "mydata":
            assert "Only this server's moderators" in await read(server.alice, name, **options), (
                name
            )
        if name.split()[0] in FOR_MANAGERS and name not in READ_ONLY:
            assert "Manage Server" in await read(server.mod, name, **options), name
    for name, option in autocompleted(server):
        assert await suggest(server.alice, name, option) == []
    for name, click in buttons._CLICKS.items():
        assert (click.access is Access.ANYONE) == name.startswith("my_")
        if click.access is not Access.ANYONE:
            refusal = await click_copy(server, server.alice, name, 1)
            assert "Only this server's moderators" in shown(refusal), name
    assert server.settings == before


async def test_the_moderator_role_opens_the_door_until_it_is_taken_away(server):
    await with_secrets(server)
    helpers = server.guild.create_role("Helpers")
    helper = server.member("helper", helpers)
    await run(server.admin, "setup", moderator_role=helpers)
    page = await run(helper, "queue")
    assert SECRET in shown(page)
    await run(server.admin, "setup", clear="moderator role")
    assert "Only this server's moderators" in shown(await press(helper, page, "#2"))


async def test_another_servers_administrator_learns_nothing(server):
    await with_secrets(server)
    before, other = server.settings, server.another()
    await seed(server.client.storage, other.guild.id, {})
    answers = [
        await run(other.admin, command.qualified_name, **options)
        for command, options in slash_commands(other).items()
    ]
    answers.append(await run(other.admin, "incidents list", word=SECRET.upper()))
    theirs = filters.pack(Filter(server.guild.id))
    for name, *state in [
        ("open_incident", 1),
        ("open_history", 1),
        ("history_page", 1, 0),
        ("list_page", theirs, "old", 3),
        ("export_part", theirs, "json", MAX_NUMBER),
        ("queue_page", "next", 99999, 99),
        ("post_notice", server.general.id),
        ("use_anyway", server.review.id),
    ]:
        answers.append(await click_copy(other, other.admin, name, *state))
    for message in answers:
        assert SECRET not in shown(message)
        assert not message.attachments or SECRET.encode() not in await download(message)
    for name, option in autocompleted(other):
        assert not {SECRET, 1, 2} & set(await suggest(other.admin, name, option))
    assert "Incidents: **1**" in await read(other.admin, "stats")
    assert server.settings == before
    assert other.settings.review_channel_id is None


async def test_only_mydata_works_in_a_dm(server):
    assert server.alice.user.available_commands() == ("mydata",)
    assert "in all servers" in shown(reply(await server.alice.user.slash("mydata")))
