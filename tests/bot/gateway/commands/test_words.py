from bot.moderation.settings import MAX_LISTED_WORDS
from tests.bot.server import shown
from tests.bot.using import press, read, run, suggest


async def test_a_blocked_word_is_seen_through_evasions_until_it_is_removed(server):
    await run(server.mod, "words block", words="Broccoli, brussels sprouts,")
    assert "broccoli, brussels sprouts" in await read(server.mod, "words list")
    await server.say("who wants bro\u200bcc**о**li")
    assert len(server.dms()) == 1
    assert await suggest(server.mod, "words remove", "words", "broc") == ["broccoli"]
    await run(server.mod, "words remove", words="broccoli")
    await server.say("who wants broccoli")
    assert len(await server.incidents()) == 1
    assert "on no list" in await read(server.mod, "words remove", words="broccoli")


async def test_an_allowed_word_stops_counting_and_leaves_the_other_lists(server):
    await server.configure(blocked={"idiot"}, demoted={"idiot"})
    await run(server.mod, "words allow", words="IDIOT")
    assert server.settings.blocked == server.settings.demoted == set()
    await server.say("hello you idiot")
    assert await server.incidents() == []


async def test_allowing_an_identity_term_has_to_be_meant(server):
    assert "even_slurs" in await read(server.mod, "words allow", words="noob, muslims")
    assert not server.settings.allowed
    await run(server.mod, "words allow", words="muslims", even_slurs=True)
    assert server.settings.allowed == {"muslims"}


async def test_a_review_only_word_is_listed_and_restored(server):
    await server.configure(demoted={"noob"})
    assert "**Review only:** noob" in await read(server.mod, "words list")
    await run(server.mod, "words remove", words="noob")
    assert "noob" in server.settings.restored


async def test_limits(server):
    full = {f"{'x_' * 25}{n:04}" for n in range(MAX_LISTED_WORDS)}
    await server.configure(blocked=full)
    assert "Make room" in await read(server.mod, "words block", words="more")
    assert "60 characters" in await read(server.mod, "words allow", words="word " * 20)
    assert "Give a word" in await read(server.mod, "words block", words=",")
    assert len(await suggest(server.mod, "words remove", "words")) == 25
    assert "Page 2" in shown(await press(server.mod, await run(server.mod, "words list"), "Next"))
    assert "and 990 more" in await read(server.mod, "settings log")
