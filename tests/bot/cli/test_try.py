import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.cli.simulator.markdown import render_markdown
from bot.cli.terminal import printable
from bot.gateway.quoting import escape

INSULT = "you are a stupid idiot"


@pytest.fixture
def play(cli, loaded, caplog):
    """Pipe lines into `reconsider try`, and return its screen with the wrapping undone."""

    def play(*lines):
        code, out, err = cli("try", piped="".join(f"{line}\n" for line in lines))
        assert (code, err) == (0, "")
        assert not [record for record in caplog.records if record.levelname == "ERROR"]
        return re.sub(r"[\s│]+", " ", out)

    return play


def in_order(screen, *parts):
    position = 0
    for part in parts:
        assert part in screen[position:], f"{part!r} is not in {screen[position:]!r}"
        position = screen.index(part, position) + len(part)


def test_with_no_input_it_plays_the_examples(play):
    in_order(play(), "game tonight", "sends nothing", "DM to alex", "#mod-review", ":click")


def test_every_insult_gets_its_dm_and_card(play):
    screen = play("\ufeffhello there", INSULT, "shut up you moron")
    in_order(screen, "alex: hello there", "sends nothing", "**idiot**", "Uphold", "**moron**")
    assert screen.count("DM to alex") == 2
    assert "game tonight" not in screen


def test_an_appeal_goes_through_its_form_to_a_decision(play):
    screen = play(INSULT, ":click This was a mistake", "we are old friends", ":click dismiss")
    in_order(screen, "What did we get wrong?", "Appeal", "we are old friends", "withdrawn")


def test_edits_and_deletes_turn_the_warning_into_thanks(play):
    screen = play(INSULT, ":edit sorry, bad day", ":as sam", INSULT, ":delete")
    in_order(
        screen, "DM to alex (edited)", "Thank you", "was deleted", "DM to sam (edited)", "Thank"
    )


def test_reports_and_forwards_reach_the_moderators(play):
    screen = play("see you at noon", ":report", "a threat", INSULT, ":forward")
    in_order(screen, "Only sam can see this", "Reported message", "a threat", "Forwarded")


def test_slash_commands_take_options_and_run_as_whoever_may_use_them(play):
    screen = play(
        "/words block pineapple",
        "pineapple on pizza",
        "/incidents list member:@alex",
        "/incidents show 1",
        "/mydata",
        "/stats",
    )
    in_order(screen, "Only morgan", "Blocked word", "Only morgan", "pineapple", "Only alex", ".png")


def test_a_message_that_is_taken_down_is_seen_first(play):
    screen = play("/settings removal delete", INSULT)
    in_order(screen, f"alex: {INSULT}", "#general: a message was deleted", "DM to alex")


def test_a_raid_becomes_one_card(play):
    assert "Burst" in play(f":raid {INSULT}")


def test_mistakes_are_explained_and_the_session_goes_on(play):
    screen = play(
        ":edit x",
        ":click 99",
        "/nothing",
        "/incidents",
        "/incidents show",
        "/incidents show seven",
        "/incidents list member:@nobody",
        ":wait soon",
        "a" * 2001,
        ":wait 2d",
        "/",
        ":quit",
        INSULT,
    )
    in_order(
        screen,
        *("Post a message first", "No such button", "No such command", "/incidents list"),
        *(
            "Usage: /incidents show",
            "takes a number",
            "@alex, @sam",
            "Give a time",
            "at most 2,000",
        ),
        *("03 Jan", "/queue"),
    )
    assert "DM to" not in screen


def test_members_text_cannot_drive_the_terminal(play):
    screen = play(f"{INSULT} \x1b[2J [blink]x[/oops]")
    assert "\x1b" not in screen
    assert screen.count("[blink]x[/oops]") == 3


def test_markdown_becomes_styles():
    text = render_markdown("> **a** <@1> [b](https://example.org) `*c*` 2 * 3", {1: "@ann"})
    assert text.plain == "▎ a @ann b *c* 2 * 3"
    assert [text.plain[s.start : s.end] for s in text.spans if s.style == "bold"] == ["a"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("ab1*_~|`\\[]()<>@#-", min_size=1))
def test_whatever_the_bot_escapes_is_shown_as_typed(typed):
    shown = render_markdown(escape(typed, 1000), {}).plain
    assert shown.replace("\u200b", "") == printable(typed)
