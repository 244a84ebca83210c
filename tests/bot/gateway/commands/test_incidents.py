import csv
import io
import json
from datetime import timedelta

from bot.gateway.commands import incidents as command
from bot.moderation.incidents import Status
from bot.storage import search
from detector import Category
from tests.bot.seeding import NEW_YEAR, seed
from tests.bot.server import INSULT, shown
from tests.bot.using import buttons, download, numbers, press, read, run, suggest


async def test_an_incident_is_listed_and_decided_after_a_restart(server):
    await server.say(INSULT)
    await server.restart()
    listing = await run(server.mod, "incidents list")
    assert "idiot" in shown(listing)
    assert server.alice.mention in shown(listing)

    card = await press(server.mod, listing, "#1")
    card = await press(server.mod, card, "Uphold")
    assert (await server.incident()).status is Status.UPHELD
    assert "Reverse" in buttons(card)


async def test_pages_keep_their_filter_and_survive_a_restart(server):
    kinds = [{"text": "you clown" if n % 2 else "you idiot"} for n in range(24)]
    await seed(server.client.storage, server.guild.id, *kinds)
    page = await run(server.mod, "incidents list", word="CLOWN")
    assert numbers(page) == [24, 22, 20, 18, 16]
    assert "Newer" not in buttons(page)
    await server.restart()
    assert numbers(page := await press(server.mod, page, "Older")) == [14, 12, 10, 8, 6]
    assert numbers(page := await press(server.mod, page, "Older")) == [4, 2]
    assert "Older" not in buttons(page)
    assert "CLOWN" in page.content
    assert numbers(page := await press(server.mod, page, "Newer")) == [14, 12, 10, 8, 6]
    assert numbers(page := await press(server.mod, page, "Newer")) == [24, 22, 20, 18, 16]
    assert "Newer" not in buttons(page)


async def test_each_filter_and_all_together(server):
    day = timedelta(days=1)
    await seed(
        server.client.storage,
        server.guild.id,
        {"member_id": server.alice.id},
        {"channel_id": server.general.id, "created_at": NEW_YEAR + day},
        {"parent_id": server.general.id, "category": Category.HATE, "created_at": NEW_YEAR + day},
        {"status": Status.UPHELD, "category": None, "created_at": NEW_YEAR + 2 * day},
    )
    for options, expected in [
        ({"member": server.alice}, [1]),
        ({"channel": server.general}, [3, 2]),
        ({"category": "hate"}, [3]),
        ({"category": "report"}, [4]),
        ({"status": "upheld"}, [4]),
        ({"since": "2026-01-02", "until": "2026-01-02"}, [3, 2]),
        ({"since": "2026-02-01"}, []),
    ]:
        assert numbers(await run(server.mod, "incidents list", **options)) == expected, options
    everything = {"channel": server.general, "category": "insult", "status": "open"}
    everything |= {"word": "idiot", "since": "2026-01-01", "until": "2026-12-31"}
    assert numbers(await run(server.mod, "incidents list", **everything)) == [2]


async def test_a_word_finds_the_phrase_that_holds_it(server):
    await server.configure(blocked={"brussels sprouts"})
    await server.say("who wants brussels sprouts")
    for word in ("Brussels sprouts", "sprouts"):
        assert numbers(await run(server.mod, "incidents list", word=word)) == [1]


async def test_bad_options_say_what_is_wrong(server):
    assert "year-month-day" in await read(server.mod, "incidents list", since="1/2/26")
    backwards = {"since": "2026-02-01", "until": "2026-01-01"}
    assert "after the last" in await read(server.mod, "incidents export", **backwards)
    assert "Give a word" in await read(server.mod, "incidents list", word="?!")
    assert "no incident #99" in await read(server.mod, "incidents show", number=99)
    assert "No incidents match" in await read(server.mod, "incidents export")


async def test_a_search_that_pauses_says_so_and_goes_on(server, monkeypatch):
    monkeypatch.setattr(search, "_WINDOW", 6)
    either = [{"member_id": server.alice.id}, {"status": Status.UPHELD}] * 25
    await seed(server.client.storage, server.guild.id, either[0] | either[1], *either)
    page = await run(server.mod, "incidents list", member=server.alice, status="upheld")
    assert "Tap **Older** to search on" in shown(page)
    assert numbers(await press(server.mod, page, "Older")) == [1]


async def test_hostile_text_fits_and_stays_text(server):
    text = "`\n@everyone [a](https://example.org) " * 100 + "idiot"
    await seed(server.client.storage, server.guild.id, *[{"text": text, "name": "*" * 32}] * 6)
    listing = await run(server.mod, "incidents list")
    history = await press(server.mod, await press(server.mod, listing, "#6"), "Full history")
    whole = shown(history)
    while "Next" in buttons(history):
        whole += shown(history := await press(server.mod, history, "Next"))
    assert "**__idiot__**" in shown(listing)
    assert whole.count("everyone") == 100
    assert " @everyone" not in whole + shown(listing)
    assert "[a](" not in whole + shown(listing)


async def test_the_full_history_has_what_the_card_has_no_room_for(server):
    await server.say(INSULT)
    for n in range(8):
        form = await server.mod.click(server.cards()[0], label="Note")
        await server.mod.submit_modal(form, {"note": f"note {n}"})
    card = await run(server.mod, "incidents show", number=1)
    history = shown(await press(server.mod, card, "Full history"))
    assert "note 0" not in shown(card)
    assert all(f"note {n}" in history for n in range(8))


async def test_options_autocomplete(server):
    await seed(server.client.storage, server.guild.id, *[{}] * 11, {"text": "you clown"})
    assert await suggest(server.mod, "incidents show", "number", "1") == [12, 11, 10, 1]
    assert await suggest(server.mod, "incidents list", "word") == ["idiot", "clown"]
    assert await suggest(server.mod, "incidents list", "word", "cl") == ["clown"]
    assert await suggest(server.mod, "incidents export", "since", "yest") == ["2025-12-31"]


async def test_exports_are_safe_in_a_spreadsheet_and_exact_in_json(server):
    text = '=HYPERLINK("x"),\n"é" idiot'
    described = {"text": text, "name": "@me", "member_id": server.alice.id}
    await seed(server.client.storage, server.guild.id, described)
    await press(server.mod, await run(server.mod, "incidents show", number=1), "Dismiss")

    data = await download(await run(server.mod, "incidents export"))
    [row] = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert data.startswith(b'\xef\xbb\xbf"number","created_at"')
    assert (row["text"], row["member_name"]) == (f"'{text}", "'@me")
    assert row["member_id"] == f"'{server.alice.id}"
    assert f"dismissed by {server.mod.id}" in row["history"]

    [record] = json.loads(await download(await run(server.mod, "incidents export", format="json")))
    assert list(record) == list(row)
    assert (record["text"], record["member_id"]) == (text, str(server.alice.id))


async def test_a_large_export_comes_in_parts_that_miss_nothing(server, monkeypatch):
    monkeypatch.setattr(search, "BATCH", 4)
    monkeypatch.setattr(command, "PART_INCIDENTS", 8)
    await seed(server.client.storage, server.guild.id, *[{}] * 19)
    for most_bytes, parts in ((10**6, 3), (1000, 10)):
        monkeypatch.setattr(command, "PART_BYTES", most_bytes)
        messages = [await run(server.mod, "incidents export", format="json")]
        while buttons(messages[-1]):
            messages.append(await press(server.mod, messages[-1], "Next part"))
        exported = [one["number"] for part in messages for one in json.loads(await download(part))]
        assert exported == list(range(19, 0, -1))
        assert len(messages) == parts
