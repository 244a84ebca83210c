"""A head moderator's week, from the invitation to the weekly report."""

import csv
import io
import json

from bot.moderation.incidents import DmState, Status
from tests.bot.server import HARMLESS, HATE, INSULT, shown
from tests.bot.using import download, numbers, press, read, reply, report, run

DAY = 24 * 60 * 60
BANTER = "shut up you worthless moron"
RAIDERS = 40


async def test_the_week(fresh_server):
    server, env = fresh_server, fresh_server.env
    head, mod, alice, bob = server.admin, server.mod, server.alice, server.bob
    carol = server.member("carol")

    # Monday: set up, tell the members, and only watch.
    choices = {"review_channel": server.review, "moderator_role": server.mod_role}
    panel = await run(head, "setup", **choices, preset="balanced", mode="observe")
    await press(head, await press(head, panel, "Notice for members"), "Post in #general")
    assert "/mydata" in shown(server.general.history(viewer=bob)[-1])
    assert f"Cards go to {server.review.mention}" in await read(head, "doctor")
    await server.say(HARMLESS)
    await server.say(INSULT)
    await server.say(BANTER, bob)
    assert (len(server.cards()), server.dms(alice), server.dms(bob)) == (2, [], [])

    # Tuesday: tune on what was seen, and start warning.
    await env.advance_time(DAY)
    assert "Normal (now): **2 warnings**" in await read(head, "preview")
    await mod.click(server.cards()[0], label="Uphold")
    await mod.click(server.cards()[1], label="Dismiss")
    banter = server.guild.create_text_channel("banter")
    await run(head, "settings override", channel=banter, insults="ignore")
    await run(head, "settings rule", text="Argue with ideas")
    await run(head, "settings timeouts", ladder="none, 1h")
    await run(mod, "words block", words="spoilers")
    await run(head, "setup", mode="warn")
    assert "would be warned" in await read(mod, "check", text="SPOILERS ahead")
    await bob.send(banter, BANTER)
    assert len(await server.incidents()) == 2

    # Wednesday: one member thinks again, another does not, and the queue is worked.
    await env.advance_time(DAY)
    regretted = await server.say(INSULT, carol)
    assert "Argue with ideas" in shown(server.dms(carol)[0])
    await carol.edit(regretted, "I see it differently")
    assert "Thank you" in shown(server.dms(carol)[0])
    await server.say(INSULT)
    await server.say(HATE, bob)
    await server.restart()
    queue = await run(mod, "queue")
    assert numbers(queue) == [5, 4]
    for label in ("#5", "#4"):
        await press(mod, await press(mod, queue, label), "Uphold")
    assert "Nothing is waiting" in shown(await press(mod, queue, "Refresh"))
    assert server.timed_out_until(alice) is None, "Monday's incident is no strike"

    # Thursday: a raid is one card, and commands still answer.
    await env.advance_time(DAY)
    before = len(server.cards())
    await server.flood([(server.member(f"raider{n}"), INSULT) for n in range(RAIDERS)])
    await env.advance_time(60)
    [burst] = server.cards()[before:]
    assert f"{RAIDERS} waiting" in await read(mod, "queue")
    raid = (await server.incidents())[-RAIDERS:]
    warned = sum(incident.dm_state is DmState.SENT for incident in raid)
    assert warned == server.client.config.dms.new_per_minute
    await mod.click(burst, label="Uphold all")
    assert "Nothing is waiting" in await read(mod, "queue")

    # Friday: a second strike brings a time-out, which an appeal undoes.
    await env.advance_time(DAY)
    await server.say("no spoilers please")
    await mod.click(server.cards()[-1], label="Uphold")
    assert server.timed_out_until(alice)
    form = await alice.user.click(server.dms(alice)[-1], label="This was a mistake")
    await alice.user.submit_modal(form, {"note": "I was asking people not to"})
    queue = await run(head, "queue")
    appeal = await press(head, queue, f"#{numbers(queue)[0]}")
    assert "asking people not to" in shown(appeal)
    await press(head, appeal, "Dismiss")
    await run(head, "words remove", words="spoilers")
    assert "agreed with you" in shown(server.dms(alice)[-1])
    assert server.timed_out_until(alice) is None

    # Saturday: a member reports what the detector missed; its author erases their data.
    await env.advance_time(DAY)
    await report(carol, await server.say("carol lives next to the station", bob), "that is private")
    assert "that is private" in shown(server.cards()[-1])
    panel = reply(await bob.user.slash("mydata"))
    assert len(json.loads(await download(await press(bob.user, panel, "Export")))["incidents"]) == 3
    await press(bob.user, await press(bob.user, panel, "Erase"), "Erase my data")
    assert "removed 1 open incident" in shown(server.cards()[-1])
    assert not any(bob.mention in shown(card) for card in server.cards())
    assert numbers(await run(mod, "incidents list", member=bob)) == []

    # Sunday: the report. Totals outlive the erasure; the rows do not.
    await env.advance_time(DAY)
    stats = await run(head, "stats", days=7)
    assert f"Incidents: **{RAIDERS + 7}** (1 reported)" in shown(stats)
    assert f"Warnings delivered: **{warned + 4}**" in shown(stats)
    assert "Self-corrections: **1**" in shown(stats)
    assert f"Upheld: **96%** of {RAIDERS + 5} decisions" in shown(stats)
    assert "Appeals: **1** (1 overturned)" in shown(stats)
    assert (await download(stats)).startswith(b"\x89PNG")
    exported = (await download(await run(head, "incidents export"))).decode("utf-8-sig")
    statuses = [row["status"] for row in csv.DictReader(io.StringIO(exported))]
    assert (len(statuses), statuses[0]) == (RAIDERS + 4, Status.OVERTURNED)
    assert "Mode: observe only" in await read(head, "settings log")
