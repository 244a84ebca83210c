import io
from datetime import timedelta

from matplotlib.image import imread

from detector import Category
from tests.bot.seeding import NEW_YEAR, seed
from tests.bot.server import HARMLESS, shown
from tests.bot.using import download, press, read, run, suggest


async def test_an_empty_server_has_a_chart_and_no_made_up_share(server):
    message = await run(server.mod, "stats")
    assert "Upheld: no decisions yet" in shown(message)
    assert imread(io.BytesIO(await download(message))).shape[:2] == (475, 800)


async def test_figures_and_words_follow_the_period_and_name_nobody(server):
    await seed(
        server.client.storage,
        server.guild.id,
        {"text": "you clown", "created_at": NEW_YEAR - timedelta(days=45)},
        {"text": "you clown", "created_at": NEW_YEAR - timedelta(days=3)},
        {"text": "you clown"},
        {"text": "all vermin", "category": Category.HATE},
    )
    await server.say(HARMLESS)
    for number, label in ((2, "Dismiss"), (3, "Dismiss"), (4, "Uphold")):
        await press(server.mod, await run(server.mod, "incidents show", number=number), label)
    text = await read(server.mod, "stats", days=7)
    assert "Messages read: **1**" in text
    assert "Incidents: **3**" in text
    assert "Upheld: **33%** of 3 decisions" in text
    assert "Top words (hate): vermin (1)\nTop words (insult): clown (2)" in text
    assert "Most often dismissed: clown (2)" in text
    assert "<@" not in text
    assert "clown (3)" in await read(server.mod, "stats", days=90)
    assert await suggest(server.mod, "words allow", "words") == ["clown"]
