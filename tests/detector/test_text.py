import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detector.characters import fold
from detector.classifier import Classifier
from detector.folder import SHIPPED
from detector.text import term_key
from detector.windows import WINDOW_WORDS, windows

seeded = settings(derandomize=True, deadline=None, max_examples=300)
awkward = st.text(
    st.one_of(st.sampled_from("idot10$@ *_|~`.!'-/<>:#\n\u200b\u0301оİß🇮🐒"), st.characters()),
    max_size=60,
)


@pytest.fixture(scope="module")
def speller():
    return Classifier.load(SHIPPED).speller


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hello, WORLD!!!", "hello , world !"),
        ("it’s “fine”", 'it\'s " fine "'),
        ("one\n\ntwo", "one . two"),
        ("see https://example.org/a-b?c=d and www.example.org/x", "see and"),
        ("<@123> look <#456> at <t:1700000000:R>", "look at"),
        ("<:happy_cat:123456789012345678>", "happy cat"),
        ("**very** __good__ ||secret||", "very good secret"),
        ("gooood, sooo good", "good , so good"),
        ("sh!t f*** a$$", "shit fuck ass"),
        ("wait 45s for $100", "wait 45s for $100"),
        ("u r a star", "u r a star"),
        ("you are a t o t a l m o r o n", "you are a total moron"),
        ("привет καλημέρα", "привет καλημέρα"),
        ("the assassin from Scunthorpe", "the assassin from scunthorpe"),
        ("👍🏽❤️", "👍 🏽 ❤"),
    ],
)
def test_reading(speller, text, words):
    assert speller.read(text).words == words.split()


@pytest.mark.parametrize(
    ("term", "key"),
    [("  Noob ", "noob"), ("Skill   ISSUE!", "skill issue"), ("ｎ\u200bооb", "noob"), ("?!", "")],
)
def test_term_key(term, key):
    assert term_key(term) == key


@seeded
@given(text=awkward)
def test_folding_moves_no_offset(text):
    assert len(fold(text)) == len(text)


@seeded
@given(text=awkward)
def test_spans_are_ordered_and_inside_the_text(speller, text):
    words, spans = speller.read(text)
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    assert all(start < end for start, end in spans)
    assert len(words) == len(spans)
    assert all(word and " " not in word for word in words)


@seeded
@given(word=st.sampled_from(["idiot", "garden", "pathetic"]), data=st.data())
def test_hidden_characters_change_nothing(speller, word, data):
    hidden = st.text("\u200b\u200d\u00ad\u0301\u0336\ufe0f", max_size=3)
    typed = word[0] + "".join(data.draw(hidden) + letter for letter in word[1:])
    assert speller.read(f"an {typed} here") == (
        ["an", word, "here"],
        [(0, 2), (3, 3 + len(typed)), (4 + len(typed), 8 + len(typed))],
    )


@seeded
@given(words=st.lists(st.sampled_from(["word"] * 15 + ["."]), max_size=200))
def test_windows_cover_every_word(words):
    parts = [range(part.start, part.stop) for part in windows(words)]
    assert {step for part in parts for step in part} == set(range(len(words)))
    assert all(0 < len(part) <= WINDOW_WORDS for part in parts)
