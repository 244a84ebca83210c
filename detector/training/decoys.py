"""Finds the student's false alarms, among harmless texts that it has never seen."""

import random
import re
from collections import Counter

import numpy as np

from detector.classifier import Classifier
from detector.solo import is_identity
from detector.training.batches import Examples
from detector.training.loop import predict
from detector.training.mixture import Mixture
from detector.training.noise import with_jargon
from detector.training.variation import written_examples
from detector.windows import WINDOW_WORDS

_WORD = re.compile(r"\b[a-z]{4,}\b")
_YOU = re.compile(r"\byou", re.IGNORECASE)
_TRIED_FOR_EACH_KEPT = 5
_SWAPPED_SHARE = 0.25
_INNOCENT_OFFENCE = 0.35


class Decoys:
    """Harmless chat, cut, joined, and sprinkled with jargon and with innocent words."""

    def __init__(self, mixture: Mixture) -> None:
        technical, every = mixture.harmless()
        addressed = list(filter(_YOU.search, technical))
        self._pools = [pool for pool in (technical, addressed, every) if pool]
        uses: Counter[str] = Counter()
        offences: Counter[str] = Counter()
        for text, offensive in mixture.originals():
            words = _WORD.findall(text.lower())
            uses.update(words)
            offences.update(words if offensive > 0.5 else ())
        # The model-written abuse is small enough for its innocent words to take the blame.
        abuse = (example.text.lower() for example in written_examples() if example.abusive)
        self._innocent = [
            word
            for word in sorted({word for text in abuse for word in _WORD.findall(text)})
            if offences[word] < _INNOCENT_OFFENCE * uses[word] and not is_identity(word)
        ]

    def most_alarming(self, student: Classifier, count: int, rng: random.Random) -> list[list[str]]:
        """Return the `count` decoys that the student is closest to flagging: only they teach it."""
        made = (self._make(rng) for _ in range(count * _TRIED_FOR_EACH_KEPT if self._pools else 0))
        read = (student.speller.read(text).words[:WINDOW_WORDS] for text in made)
        # A made-up word is now and then a real insult, and that is no false alarm.
        texts = list(filter(frozenset(student.speller.rude).isdisjoint, read))
        if not texts:
            return []
        unlabelled = Examples(texts, np.zeros((len(texts), 0), np.float32), student.subwords)
        harm = predict(student.model.eval(), unlabelled)[:, [0, 2]].amax(dim=1)
        return [texts[i] for i in harm.topk(min(count, len(texts))).indices.tolist()]

    def _make(self, rng: random.Random) -> str:
        def swap(match: re.Match[str]) -> str:
            swapped = self._innocent and rng.random() < _SWAPPED_SHARE
            return rng.choice(self._innocent) if swapped else match[0]

        first, second, donor = rng.choices(rng.choice(self._pools), k=3)
        tail = second.split()
        text = " ".join([first, *tail[rng.randint(0, len(tail)) :]])
        text = _WORD.sub(swap, text)
        for _ in range(rng.randint(0, 2)):
            text = with_jargon(text, donor, rng)
        return text
