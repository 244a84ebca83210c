"""Chooses which words of a flagged message to name."""

from collections.abc import Iterable, Mapping, Sequence

from detector.analysis import HIGH_SALIENCE
from detector.solo import Solo, is_identity
from detector.text import is_word
from detector.windows import SENTENCE_ENDS

_SOME_SALIENCE = 0.25
_PHRASE_REACH = 6
_PHRASE_WORDS = 3


def joined(words: Sequence[str], run: range) -> str:
    """Return the words of a run as one term."""
    return " ".join(words[run.start : run.stop])


def terms(words: Sequence[str], salience: Mapping[int, float]) -> list[range]:
    """Return what might offend by itself in a window: any word, or a pair around the top one."""
    steps = [i for i in salience if is_word(words[i]) and not is_identity(words[i])]
    top = max(steps, key=salience.__getitem__, default=-2)
    pairs = [range(i, i + 2) for i in (top - 1, top) if i in steps and i + 1 in steps]
    return [range(i, i + 1) for i in steps] + pairs


def rude_terms(
    words: Sequence[str], salience: Mapping[int, float], solo: Mapping[str, Solo]
) -> list[range]:
    """Return the terms of a window that do offend by themselves."""

    def offends(run: range) -> bool:
        alone = solo[joined(words, run)]
        if len(run) == 1:
            return alone.rude
        return alone.slur_like and not any(solo[words[i]].slur_like for i in run)

    return list(filter(offends, terms(words, salience)))


def blame(
    words: Sequence[str],
    salience: Mapping[int, float],
    solo: Mapping[str, Solo],
    found: Iterable[range],
) -> list[range]:
    """Return the salient ones of the rude terms `found` in a window, or else one phrase."""
    weights = {run: max(salience[i] for i in run) for run in found}
    rude = [run for run, weight in weights.items() if weight >= _SOME_SALIENCE]
    # Beside a slur, the swearing is not the offence.
    slurs = [run for run in rude if solo[joined(words, run)].slur_like]
    rude = slurs or rude
    if not rude or (not slurs and is_identity(words[max(salience, key=salience.__getitem__)])):
        return _phrase(words, salience)
    least = min(HIGH_SALIENCE, max(weights[run] for run in rude))
    return [run for run in rude if weights[run] >= least]


def _phrase(words: Sequence[str], salience: Mapping[int, float]) -> list[range]:
    """A word that is harmless alone, as a group's name is, goes with those that make it hurt."""
    ranked = sorted((i for i in salience if is_word(words[i])), key=lambda i: -salience[i])
    if not ranked:
        return []
    top, *others = ranked
    near = [i for i in others if abs(i - top) <= _PHRASE_REACH]
    sentence = [i for i in near if SENTENCE_ENDS.isdisjoint(words[min(i, top) : max(i, top)])]
    run = range(top, top + 1)
    for step in sentence or others:
        # Two names together ("black women") are still only a name.
        if (
            len(run) >= _PHRASE_WORDS
            and salience[step] < HIGH_SALIENCE
            and _beyond_names(words, run)
        ):
            break
        run = range(min(run.start, step), max(run.stop, step + 1))
    return [run] if _beyond_names(words, run) else []


def _beyond_names(words: Sequence[str], run: range) -> bool:
    return any(is_word(words[i]) and not is_identity(words[i]) for i in run)


def merged(runs: Iterable[range]) -> list[range]:
    """Return the runs in order, with those that overlap made one."""
    result: list[range] = []
    for run in sorted(runs, key=lambda run: run.start):
        if result and run.start < result[-1].stop:
            result[-1] = range(result[-1].start, max(result[-1].stop, run.stop))
        else:
            result.append(run)
    return result
