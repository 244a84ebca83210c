import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detector import Action, Detector, DetectorError, Rules, Sensitivity
from detector.corpus import WRITTEN_CHAT, read_corpus
from detector.folder import SHIPPED, ModelFolder
from detector.text import MAX_CHARACTERS


@pytest.fixture(scope="module")
def chat():
    return [row.text for row in read_corpus(WRITTEN_CHAT, "dev")][::4]


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SHIPPED.path, tmp_path / "model")


def test_a_message_gets_the_same_answer_alone_as_in_a_batch(detector, chat):
    for together in detector.analyze(chat)[::5]:
        (alone,) = detector.analyze([together.text])
        assert alone.scores == pytest.approx(together.scores, abs=1e-4)
        assert [(w.text, w.slur) for w in alone.words] == [(w.text, w.slur) for w in together.words]


def test_each_text_may_have_its_own_rules(detector):
    rules = [Rules(blocked=frozenset({"tea"})), Rules()]
    actions = [analysis.action for analysis in detector.analyze(["more tea", "more tea"], rules)]
    assert actions == [Action.WARN, Action.NONE]


def test_a_higher_sensitivity_warns_of_all_that_a_lower_one_does(detector, chat):
    low, normal, high = (
        {a.text for a in detector.analyze(chat, Rules(level)) if a.action == Action.WARN}
        for level in Sensitivity
    )
    assert low < normal < high


def test_slurs_and_group_names_are_protected(detector):
    terms = ["Muslims", "trans people", "w3tback", "idiot", "pineapple"]
    assert [detector.is_protected(term) for term in terms] == [True, True, True, False, False]


def test_bad_input_is_refused(detector):
    assert detector.analyze([]) == []
    with pytest.raises(TypeError, match="list of texts"):
        detector.analyze("hello")
    with pytest.raises(DetectorError, match="limit is 20,000"):
        detector.analyze(["a" * (MAX_CHARACTERS + 1)])


@pytest.mark.parametrize(
    "unit", ["a", "a ", "a*", "1.", "\u0301", "a\u200b ", "<a:", "🇮", "\ud800"]
)
def test_hostile_text_at_the_limit_is_read_to_its_end(detector, unit):
    ending = "\nyou are a stupid idiot"
    text = (unit * MAX_CHARACTERS)[: MAX_CHARACTERS - len(ending)] + ending
    assert detector.analyze([text])[0].words[-1].end == MAX_CHARACTERS


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.one_of(st.sampled_from(["you idiot", "gay", "hate", " ", "."]), st.text(max_size=5))
    )
)
def test_named_words_are_ordered_slices_of_the_text(detector, parts):
    text = " ".join(parts)
    (analysis,) = detector.analyze([text], Rules(blocked=frozenset({"hate"}), name_swearing=True))
    edges = [edge for word in analysis.words for edge in (word.start, word.end)]
    assert edges == sorted(edges)
    assert all(word.text == text[word.start : word.end] != "" for word in analysis.words)
    assert all(
        0 <= value <= 1 for value in (*analysis.scores, *(s for *_, s in analysis.saliences))
    )


def test_without_distilbert_it_still_warns_and_says_why(copy, tmp_path):
    (tmp_path / "empty").mkdir()
    ModelFolder(copy).save("dimension", {"encoder": str(tmp_path / "empty")}, {})
    detector = Detector.load(copy)
    (analysis,) = detector.analyze(["you idiot"])
    assert analysis.action == Action.WARN
    assert [(word.text, word.projection) for word in analysis.words] == [("idiot", None)]
    assert "slur check is off" in detector.slur_check_problem
    assert "To turn it on" in detector.slur_check_problem


@pytest.mark.parametrize(
    "name", ["classifier.safetensors", "dimension.safetensors", "vocabulary.json", "manifest.json"]
)
def test_a_damaged_file_is_named_at_once(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-9] + b"\0" * 9)
    with pytest.raises(DetectorError, match=f"{name}.*Reinstall"):
        Detector.load(copy)


def test_the_weights_are_small_and_hold_no_pickle():
    files = list(SHIPPED.path.iterdir())
    assert {file.suffix for file in files} == {".json", ".safetensors"}
    assert sum(file.stat().st_size for file in files) <= 25_000_000
