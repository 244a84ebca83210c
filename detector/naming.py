"""Chooses which words of a flagged message to name."""

from collections.abc import Iterable, Mapping, Sequence

from detector.solo import Solo, is_identity
from detector.text import is_word
from detector.windows import SENTENCE_ENDS

HIGH_SALIENCE = 0.6
"""HateDefender's cut."""
_SOME_SALIENCE = 0.25
_PHRASE_REACH = 6


def blame(
    words: Sequence[str], salience: Mapping[int, float], solo: Mapping[str, Solo]
) -> list[range]:
    """Return the steps to name in one window: its rude words, or else one phrase.

    A word that is harmless alone, such as the name of a group, is not the offence, so it is
    only ever named with the words that make it one.
    """
    ranked = sorted((i for i in salience if is_word(words[i])), key=lambda i: -salience[i])
    if not ranked:
        return []
    salient = (i for i in ranked if salience[i] >= _SOME_SALIENCE)
    rude = [i for i in salient if solo[words[i]].rude and not is_identity(words[i])]
    if rude:
        return [range(i, i + 1) for i in rude if i == rude[0] or salience[i] >= HIGH_SALIENCE]
    top, *others = ranked
    near = [i for i in others if abs(i - top) <= _PHRASE_REACH]
    sentence = [i for i in near if SENTENCE_ENDS.isdisjoint(words[min(i, top) : max(i, top)])]
    partners = [i for i in sentence if salience[i] >= _SOME_SALIENCE]
    # Two names together ("black women") are still only a name.
    partners += [i for i in sentence or others if not is_identity(words[i])][:2]
    if not partners and is_identity(words[top]):
        return []
    return [range(min([top, *partners]), max([top, *partners]) + 1)]


def merged(runs: Iterable[range]) -> list[range]:
    """Return the runs in order, with those that overlap made one."""
    result: list[range] = []
    for run in sorted(runs, key=lambda run: run.start):
        if result and run.start < result[-1].stop:
            result[-1] = range(result[-1].start, max(result[-1].stop, run.stop))
        else:
            result.append(run)
    return result
