from bot.moderation.incidents import APPEAL_SEVERITY, Status
from detector import Category
from tests.bot.seeding import seed
from tests.bot.server import shown
from tests.bot.using import buttons, numbers, press, read, run


async def test_worst_first_in_pages(server):
    await seed(
        server.client.storage,
        server.guild.id,
        {"category": Category.SWEARING},
        {"status": Status.APPEALED, "severity": APPEAL_SEVERITY},
        {"category": Category.HATE},
        {"category": Category.HATE, "status": Status.UPHELD},
        *[{}] * 9,
    )
    page = await run(server.mod, "queue")
    assert "12 waiting" in shown(page)
    assert numbers(page) == [2, 3, 13, 12, 11]
    assert numbers(page := await press(server.mod, page, "Next")) == [10, 9, 8, 7, 6]
    assert numbers(page := await press(server.mod, page, "Next")) == [5, 1]
    assert "Next" not in buttons(page)
    assert numbers(page := await press(server.mod, page, "Previous")) == [10, 9, 8, 7, 6]
    assert numbers(page := await press(server.mod, page, "Previous")) == [2, 3, 13, 12, 11]
    assert "Previous" not in buttons(page)


async def test_the_queue_is_worked_with_no_review_channel(fresh_server):
    mod = fresh_server.mod
    assert "Nothing is waiting" in await read(mod, "queue")
    await seed(fresh_server.client.storage, fresh_server.guild.id, {})
    page = await run(mod, "queue")
    await press(mod, await press(mod, page, "#1"), "Dismiss")
    assert "Nothing is waiting" in shown(await press(mod, page, "Refresh"))
