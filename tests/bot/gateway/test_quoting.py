"""Members' text stays text, and fits."""

import re
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.gateway.quoting import escape, length, mask, quote
from bot.gateway.review.embeds import incident_embed
from bot.gateway.warning import warning_embed
from bot.moderation.incidents import DmState, Event, EventKind, Fate, Incident, Status
from bot.moderation.posts import Origin, Reply
from bot.moderation.settings import GuildSettings
from bot.storage.incidents import Record
from detector import Action, Category, Scores, Word

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)

SIGNS = [
    "\\",
    "*",
    "_",
    "`",
    "```",
    "||",
    "~~",
    "\n",
    "> ",
    "# ",
    "-# ",
    "1. ",
    "- ",
    "a",
    " ",
    "😀",
]
SIGNS += ["[a](https://example.org)", "https://example.org/||a||", "<@1>", "@everyone", "<t:1>"]
markup = st.lists(st.sampled_from(SIGNS), max_size=40).map("".join)
hostile = st.builds(
    lambda text, times: (text * times)[:4000], markup | st.text(), st.sampled_from([1, 10, 4000])
)


def word_at(text, start, end, slur=False):
    return Word(text[start:end], start, end, f"key{start}", 1.0, slur)


@st.composite
def flagged(draw):
    text = draw(hostile)
    cuts = sorted(draw(st.sets(st.integers(0, len(text)), max_size=30)))
    return text, [word_at(text, a, b, True) for a, b in zip(cuts[::2], cuts[1::2], strict=False)]


@quick
@given(markup)
def test_escaped_text_renders_as_itself(text):
    escaped = escape(text, 10_000)
    blocks = MarkdownIt("gfm-like").parse(escaped)
    inline = [child for block in blocks for child in block.children or ()]

    assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    assert {child.type for child in inline} <= {"text"}
    assert "".join(child.content for child in inline) == " ".join(text.split())
    # Discord's own additions: spoilers, mentions, time stamps and emoji.
    assert not re.search(r"[|<@:]", re.sub(r"\\.", "", escaped))


@quick
@given(flagged(), st.integers(1, 2000))
def test_a_quote_fits_on_one_line_with_balanced_marks(case, limit):
    quoted = quote(*case, limit)
    bare = re.sub(r"\\.", "x", quoted)

    assert length(quoted) <= limit
    assert len(quoted.splitlines()) <= 1
    assert not re.search(r"[\\*_]", re.sub(r"\*\*__[^*_]+__\*\*", "", bare))


@quick
@given(flagged(), hostile)
def test_the_dm_and_the_card_keep_within_discords_limits(case, other):
    (text, words), now, big = case, datetime(2026, 1, 1, tzinfo=UTC), 2**63 - 1
    ids = ("id", "guild_id", "channel_id", "message_id", "member_id", "decided_by")
    incident = Incident(
        **dict.fromkeys(Incident.__slots__)
        | dict.fromkeys(ids, big)
        | {"text": text, "words": tuple(words), "member_name": other[:80], "created_at": now}
        | {"reply": Reply(big, other), "origin": Origin.FORWARD, "category": Category.HATE}
        | {"action": Action.WARN, "scores": Scores(1, 1, 1), "status": Status.APPEALED}
        | {"fate": Fate.MASKED, "dm_state": DmState.LIMITED, "timeout_until": now}
    )
    history = [Event(big, kind, now, big, other) for kind in EventKind]
    demoting = GuildSettings(demoted={word.key for word in words})
    for embed in (
        warning_embed(incident, other[:100], other[:500]),
        incident_embed(incident, history, Record(100, 100, 100), demoting),
    ):
        values = [field.value for field in embed.fields]
        assert length(embed.description) <= 4096
        assert all(value.strip() and length(value) <= 1024 for value in values)
        assert length(embed.description + "".join(values)) <= 5700


def test_words_far_into_a_long_text_are_kept_with_their_surroundings():
    text = f"{'a ' * 1000}you idiot, {'b ' * 900}utter fool"
    words = [word_at(text, 2004, 2009), word_at(text, len(text) - 4, len(text))]

    quoted = quote(text, words, 300)
    assert quoted.startswith("…")
    assert "you **__idiot__**," in quoted
    assert quoted.endswith("utter **__fool__**")


def test_masking_hides_each_word_and_its_length():
    text = "you *idiot*, you fool"
    assert (
        mask(text, [word_at(text, 5, 10), word_at(text, 17, 21)], 99) == r"you \*████\*, you ████"
    )


def test_marks_that_reorder_text_are_replaced():
    assert escape("a\u202eb\x00c", 99) == "a\ufffdb\ufffdc"
