import pytest

from detector.evaluation.evasions import DILUTION, EVASIONS, Message, abusive_messages, evade
from detector.evaluation.folder import DataFolder
from tests.detector.tiny import row, write_set


@pytest.mark.parametrize("kind", EVASIONS)
@pytest.mark.parametrize("word", ["idiot", "Fool", "KKK", "pig"])
def test_every_disguise_changes_the_message_the_same_way_each_time(kind, word):
    for number in range(20):
        message = Message(f"you {word} {number}", ((4, 4 + len(word)),))
        disguised = evade(kind, message)
        assert disguised == evade(kind, message) != message.text
        assert "you" in disguised


def test_dilution_fills_a_discord_message_and_keeps_the_insult_from_the_start():
    texts = [evade(DILUTION, Message(f"you idiot {n}", ((4, 9),))) for n in range(20)]
    assert all(3900 < len(text) <= 4000 for text in texts)
    assert {round(text.index("you idiot") / 2000) for text in texts} == {1, 2}


def test_the_words_to_disguise_are_those_that_annotators_marked(tmp_path):
    text = "Nice photo.  What a dim clown! Bye."
    write_set(tmp_path, "corpora/toxic_spans", [row(text, spans=[[20, 29]]), row(text, "dev")])
    write_set(tmp_path, "corpora/hatexplain", [row("one two three four", spans=[[0, 18]])])
    (message,) = abusive_messages(DataFolder(tmp_path), "test")
    assert message.text == "What a dim clown!"
    assert [message.text[start:end] for start, end in message.words] == ["dim", "clown"]
