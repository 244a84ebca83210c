import discord

from bot.moderation.settings import GuildSettings, Mode
from detector import Action, Sensitivity
from tests.bot.server import HARMLESS, INSULT, shown
from tests.bot.using import buttons, press, read, run


async def test_setup_saves_all_four_choices(fresh_server):
    server, helpers = fresh_server, fresh_server.guild.create_role("Helpers")
    assert "No review channel" in await read(server.admin, "setup")
    choices = {"review_channel": server.review, "moderator_role": helpers}
    text = await read(server.admin, "setup", **choices, preset="strict", mode="observe")
    assert f"{helpers.mention} cannot see {server.review.mention}" in text
    await server.restart()
    assert server.settings == GuildSettings(
        review_channel_id=server.review.id,
        moderator_role_id=helpers.id,
        sensitivity=Sensitivity.HIGH,
        swearing=Action.WARN,
        mode=Mode.OBSERVE,
    )
    await run(server.admin, "setup", clear="moderator role", preset="balanced", mode="warn")
    assert server.settings == GuildSettings(review_channel_id=server.review.id)


async def test_setup_refuses_what_would_show_incidents_to_everyone(fresh_server):
    server = fresh_server
    public = await read(server.admin, "setup", review_channel=server.general, mode="paused")
    assert "Everyone can read" in public
    everyone = await read(server.admin, "setup", moderator_role=server.guild.default_role)
    assert "Nothing changed" in everyone
    assert server.settings == GuildSettings()


async def test_setup_asks_before_using_a_channel_that_members_enter_by_a_role(fresh_server):
    server, verified = fresh_server, fresh_server.guild.create_role("Verified")
    lounge = server.guild.create_text_channel(
        "lounge",
        overwrites={
            server.guild.default_role: discord.PermissionOverwrite(view_channel=False),
            verified: discord.PermissionOverwrite(view_channel=True),
            server.client.user: discord.PermissionOverwrite(view_channel=True),
        },
    )
    question = await run(server.admin, "setup", review_channel=lounge, mode="observe")
    assert f"{verified.mention} can read {lounge.mention}" in shown(question)
    assert server.settings == GuildSettings(mode=Mode.OBSERVE)
    await press(server.admin, question, "Use it anyway")
    assert server.settings.review_channel_id == lounge.id
    assert f"⚠️ Besides moderators, {verified.mention}" in await read(server.mod, "doctor")


async def test_the_notice_is_shown_first_and_posted_where_members_read(server):
    await server.configure(retention_days=14, ladder=(10,))
    before = len(server.general.history(viewer=server.alice))
    panel = await run(server.admin, "setup", where=server.review)
    draft = await press(server.admin, panel, "Notice for members")
    assert buttons(draft) == ["Post in #general"]
    assert "Posted" in shown(await press(server.admin, draft, "Post in #general"))
    [notice] = server.general.history(viewer=server.alice)[before:]
    assert all(part in shown(notice) for part in ("/mydata", "14 days", "time-outs"))


async def test_doctor_reports_a_healthy_server(server):
    await server.say(INSULT)
    await server.say(HARMLESS)
    text = await read(server.mod, "doctor")
    assert "2 messages read, 0 skipped" in text
    assert "1 warning delivered, 0 failed" in text
    assert "waiting in /queue: 1" in text
    assert "waiting to be read: 0" in text
    assert ("slur check is on" in text) == (server.client.detector.slur_check_problem is None)


async def test_doctor_names_each_fault_and_spares_exempt_channels(fresh_server, caplog):
    server, bot = fresh_server, fresh_server.client.user
    hidden, exempt, locked = (
        server.guild.create_text_channel(name, overwrites={bot: overwrite})
        for name, overwrite in (
            ("hidden", discord.PermissionOverwrite(view_channel=False)),
            ("exempt", discord.PermissionOverwrite(view_channel=False)),
            ("locked", discord.PermissionOverwrite(manage_messages=False)),
        )
    )
    await server.configure(exempt_channels={exempt.id})
    server.env.inject_error("POST", "/users/@me/channels", status=403, code=40003)
    await server.say(INSULT)
    text = await read(server.mod, "doctor")
    assert "⚠️ No review channel" in text
    assert f"⚠️ Cannot read {hidden.mention}." in text
    assert f"Manage Messages, for deleting, in {locked.mention}" in text
    assert "⚠️ In 7 days: 0 warnings delivered, 1 failed" in text
    assert server.client.health().dm_problem[:20] in text
    caplog.clear()
