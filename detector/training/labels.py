"""Maps each corpus's own labels to the three scores."""

from collections.abc import Callable
from statistics import fmean
from typing import Any, NamedTuple

from detector.corpus import Row
from detector.errors import DetectorError

Labels = dict[str, Any]


class Given(NamedTuple):
    """Scores from 0 to 1; None where the corpus says nothing about one."""

    hate: float | None = None
    offensive: float | None = None
    targeted: float | None = None


_HATE = Given(1, 1, 1)
_INSULT = Given(0, 1, 1)
_SWEARING = Given(0, 1, 0)
_CLEAN = Given(0, 0, 0)
_NOT_HATE = Given(hate=0)


def _davidson(orig: Labels) -> Given:
    hate, rude = orig["hate_speech"] / orig["count"], 1 - orig["neither"] / orig["count"]
    # Its offensive class mixes insults with swearing and dialect, so it says nothing of a target.
    return Given(hate, rude, {0: 1, 2: 0}.get(orig["class"]))


def _hatexplain(orig: Labels) -> Given:
    votes = [annotator["label"] for annotator in orig["annotators"]]
    abusive = fmean(vote != "normal" for vote in votes)
    return Given(fmean(vote == "hatespeech" for vote in votes), abusive, abusive)


def _cad(orig: Labels) -> Given:
    if "IdentityDirectedAbuse" in orig["labels"]:
        return _HATE
    abusive = any(label.endswith("Abuse") for label in orig["labels"])
    return _INSULT if abusive else Given(0, None, 0)


def _convabuse(orig: Labels) -> Given:
    abusive = fmean(annotator["is_abuse"] < 0 for annotator in orig["annotators"])
    return Given(None, abusive, abusive) if abusive else _CLEAN


def _toxic_spans(orig: Labels) -> Given:
    votes = [{kind for kind, *_ in annotator["spans"]} for annotator in orig["annotators"]]

    def most(*kinds: str) -> float | None:
        return 1 if fmean(bool(vote & set(kinds)) for vote in votes) > 0.5 else None

    identity = "Identity based Attack"
    return Given(
        most(identity) if any(identity in vote for vote in votes) else 0,
        most("Insult", "Threat", "Profane/Obscene", identity),
        most("Insult", "Threat", identity),
    )


_CONDA = {"E": Given(offensive=1), "I": Given(), "A": _CLEAN, "O": _CLEAN}
_GAMETOX = {
    None: Given(),
    0: _CLEAN,
    1: _INSULT,
    2: _SWEARING,
    3: Given(None, 1, 1),
    4: Given(None, 1, 1),
    5: Given(offensive=1),
}
_WRITTEN = {"clean": _CLEAN, "swearing": _SWEARING, "abuse": _INSULT, "mention": Given(0, None, 0)}

_MAPPINGS: dict[str, Callable[[Labels], Given]] = {
    "cad": _cad,
    "conda": lambda orig: _CONDA[orig["intentClass"]],
    "convabuse": _convabuse,
    "davidson": _davidson,
    "dynahate": lambda orig: _HATE if orig["label"] == "hate" else _NOT_HATE,
    # Sexism is not always hate, and a text that is not sexist may hate another group.
    "edos": lambda orig: Given(0.8, 1, 1) if orig["label_sexist"] == "sexist" else Given(0.1),
    "gab_hate_corpus": lambda orig: _HATE if orig["hd"] or orig["cv"] else _NOT_HATE,
    "gametox": lambda orig: _GAMETOX[orig["label"]],
    "hatemoji_build": lambda orig: _HATE if orig["label_gold"] else _NOT_HATE,
    "hatexplain": _hatexplain,
    "mhs_binary": lambda orig: _HATE if orig["label"] else _NOT_HATE,
    # Its texts recur in toxic_spans_raw, which says what kind each span is.
    "toxic_spans": lambda _: Given(),
    "toxic_spans_raw": _toxic_spans,
    "wiki_context_toxicity": lambda orig: Given(offensive=1) if orig["label"] else _CLEAN,
    "written_chat": lambda orig: _WRITTEN[orig["label"]],
}


def _own_scores(orig: Labels) -> Given:
    scores = [orig.get(name) for name in Given._fields]
    known = [score for score in scores if score is not None]
    if not known or not all(0 <= score <= 1 for score in known):
        raise ValueError("orig needs hate, offensive or targeted, each from 0 to 1")
    return Given(*scores)


def given_scores(corpus: str, row: Row) -> Given:
    """Return a row's label as scores. Unlabelled `chat_*` corpora are assumed free of hate."""
    if corpus.startswith("chat_"):
        return _NOT_HATE
    try:
        return _MAPPINGS.get(corpus, _own_scores)(row.orig)
    except (KeyError, TypeError, ValueError) as error:
        raise DetectorError(
            f"Cannot read the label of row {row.id} in the corpus {corpus}: {error}. "
            "docs/training.md describes the format."
        ) from error
