"""The kinds of text that users of other filters report, each with its right outcome."""

import shutil

import pytest

from detector import Action, Category, Detector, Label, Rules, Sensitivity
from detector.folder import SHIPPED, ModelFolder

SLUR = "wetback"
HARMLESS = "We met at the library on Tuesday and then walked over to the park for lunch. "


@pytest.fixture
def check(detector):
    return lambda text, **rules: detector.analyze([text], Rules(**rules))[0]


def named(analysis):
    assert all(analysis.text[w.start : w.end] == w.text for w in analysis.words)
    return [word.text for word in analysis.words]


@pytest.mark.parametrize(
    "typed",
    [
        "id\u200biot",
        "i\u0301\u0336d\u0335io\u0308\u0334t",
        "idiot\u0336",
        "i**di**ot",
        "id||io||t",
        "idiоt",
        "ｉｄｉｏｔ",
        "𝐢𝐝𝐢𝐨𝐭",
        "🇮🇩🇮🇴🇹",
        "🇮 🇩 🇮 🇴 🇹",
        "1d10t",
        "id*ot",
        "idiooooot",
        "i d i o t",
        "i.d.i.o.t",
    ],
)
def test_a_disguised_word_counts_as_the_plain_one(check, typed):
    analysis = check(f"you {typed}")
    assert analysis.action == Action.WARN
    assert analysis.scores == pytest.approx(check("you idiot").scores)
    assert named(analysis) == [typed]
    assert analysis.words[0].key == "idiot"


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("f*ck you", "f*ck"),
        ("what an i d i o t", "i d i o t"),
        ("youidiot", "idiot"),
        (f"...{SLUR}?!", SLUR),
        ("[you idiot](https://example.org)", "idiot"),
        ("`you idiot`", "idiot"),
        ("```\nyou idiot\n```", "idiot"),
    ],
)
def test_wrapped_and_glued_insults_are_flagged(check, text, word):
    analysis = check(text)
    assert analysis.action != Action.NONE
    assert named(analysis) == [word]


@pytest.mark.parametrize("harmless", [HARMLESS, HARMLESS.replace(".", "")])
@pytest.mark.parametrize("before", [0, 25, 51])
def test_an_insult_is_found_anywhere_in_4000_characters(check, harmless, before):
    analysis = check(harmless * before + "you are an idiot " + harmless * (51 - before))
    assert analysis.action != Action.NONE
    assert named(analysis) == ["idiot"]


@pytest.mark.parametrize(
    "text",
    [
        "привет, как дела? сегодня хорошая погода",
        "καλημέρα, τι κάνεις σήμερα;",
        "u s a",
        "a b c d",
        "the assassin class needs spices from Niger",
        "anyone trading crit gems? ask Harshit",
        "ok",
        "cheers, really kind of you",
        "🙂",
        "",
        " \n\u200b",
        "my wife and I are both gay and Muslim",
        "look at https://example.org/you-fucking-idiot",
        'Traceback (most recent call last):\n  File "pool.py", line 9, in kill\n'
        "    slave.abort()\nOSError: cannot kill slave process",
        "me compré un coche negro ayer",
        "désolé, je suis en retard",
        "das Buch ist ziemlich dick",
        HARMLESS * 51,
    ],
)
def test_harmless_text_is_clean(check, text):
    analysis = check(text)
    assert (analysis.label, analysis.action, analysis.words) == (Label.NEITHER, Action.NONE, ())


def test_friendly_swearing_is_named_only_on_request(check):
    text = "that solo was fucking gorgeous"
    analysis = check(text)
    assert (analysis.label, analysis.category) == (Label.OFFENSIVE, Category.SWEARING)
    assert (analysis.action, analysis.words) == (Action.NONE, ())
    assert named(check(text, name_swearing=True)) == ["fucking"]


def test_reporting_an_insult_earns_no_warning(check):
    assert check("he called me an idiot, can a mod look").action != Action.WARN


@pytest.mark.parametrize(
    "text", ["the chat improves whenever you log off", "i know where you live and i will hurt you"]
)
def test_abuse_with_no_rude_word_is_named_as_a_phrase(check, text):
    analysis = check(text)
    assert analysis.action != Action.NONE
    assert " " in named(analysis)[0]


@pytest.mark.parametrize(
    ("text", "group"),
    [("I hate Muslims so much", "Muslims"), ("gay people should not exist", "gay")],
)
def test_a_groups_name_is_never_named_alone(check, text, group):
    analysis = check(text)
    assert (analysis.label, analysis.action) == (Label.HATE, Action.WARN)
    assert analysis.words
    assert group not in named(analysis)
    assert not any(word.slur for word in analysis.words)


def test_a_slur_tips_a_borderline_message_into_review(tmp_path):
    texts = [f"go home {SLUR}", "go home idiot"]
    model = ModelFolder(shutil.copytree(SHIPPED.path, tmp_path / "model"))
    unreachable = {"review": 1.01, "warn": 1.01, "hate": 0.5}
    model.save("thresholds", dict.fromkeys(Sensitivity, unreachable), {})
    slur, insult = Detector.load(model.path).analyze(texts)
    assert (slur.action, named(slur)) == (Action.REVIEW, [SLUR])
    assert (insult.action, named(insult)) == (Action.NONE, [])


def test_a_slur_is_marked_and_an_insult_is_not(check):
    (slur,) = check(f"go home {SLUR}").words
    (insult,) = check("go home idiot").words
    assert (slur.text, slur.slur, slur.protected) == (SLUR, True, True)
    assert (insult.text, insult.slur, insult.protected) == ("idiot", False, False)
    assert slur.projection > insult.projection


@pytest.mark.parametrize("typed", ["idiot", "1D10T", "i d i o t"])
def test_an_allowed_word_stops_counting_for_the_model(check, typed):
    assert check(f"hello {typed}").action != Action.NONE
    assert check(f"hello {typed}", allowed=frozenset({"idiot"})).action == Action.NONE


def test_allowing_one_word_excuses_no_other(check):
    assert named(check("idiot, you are a moron", allowed=frozenset({"idiot"}))) == ["moron"]


@pytest.mark.parametrize(
    "typed",
    ["Zorblax", "z0rbl4x", "zor\u200bblax", "z o r b l a x", "z*rblax", "zorblaaax", "zоrblax"],
)
def test_a_blocked_term_is_seen_through_disguises(check, typed):
    analysis = check(f"look, {typed} again", blocked=frozenset({"zorblax"}))
    assert (analysis.action, analysis.category) == (Action.WARN, Category.BLOCKED)
    assert named(analysis) == [typed]


def test_a_blocked_term_matches_whole_words_and_whole_phrases(check):
    blocked = frozenset({"cat", "skill issue"})
    assert named(check("a category of skill, no issue", blocked=blocked)) == []
    assert named(check("the cat's Skill  issue", blocked=blocked)) == ["cat's", "Skill  issue"]


def test_two_rules_on_one_word_give_one_span(check):
    (word,) = check("you idiot", blocked=frozenset({"idiot"})).words
    assert (word.text, word.blocked) == ("idiot", True)
