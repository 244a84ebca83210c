"""Builds what the student starts from: its known words, WordPieces and initial vectors."""

import re
from collections import Counter
from collections.abc import Iterable

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from detector.spelling import Speller
from detector.text import tokenise

_ORDINARY = re.compile(r"(?!.*(.)\1\1)[a-z]+(?:'[a-z]{1,2})?")
_MIN_COUNT = 4
_RUDE_COUNT = 8
_RUDE_SHARE = 0.85
_VECTOR_SCALE = 0.4


def build_speller(texts: Iterable[tuple[str, float]], dictionary: Iterable[str]) -> Speller:
    """Count the words of texts as people wrote them, each given with its offensive score."""
    counts: Counter[str] = Counter()
    offence: dict[str, float] = {}
    for text, offensive in texts:
        for word in {token for token, _, _ in tokenise(text)}:
            counts[word] += 1
            offence[word] = offence.get(word, 0) + offensive
    known = dict.fromkeys(dictionary, 1) | {w: n for w, n in counts.items() if n >= _MIN_COUNT}
    known = {word: n for word, n in known.items() if _ORDINARY.fullmatch(word)}
    rude = [w for w, n in known.items() if n >= _RUDE_COUNT and offence[w] / n > _RUDE_SHARE]
    return Speller(dict(sorted(known.items())), sorted(rude, key=lambda w: (-known[w], w)))


def pretrained_pieces(encoder: str, width: int) -> tuple[list[str], torch.Tensor]:
    """Return an encoder's WordPieces and their vectors, reduced to `width` by PCA."""
    numbers = AutoTokenizer.from_pretrained(encoder).get_vocab()
    pieces = [p for p in sorted(numbers, key=numbers.__getitem__) if not p.startswith("[unused")]
    table = AutoModelForMaskedLM.from_pretrained(encoder).get_input_embeddings().weight.detach()
    vectors = table[[numbers[piece] for piece in pieces]]
    vectors -= vectors.mean(0)
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors
    reduced = vectors @ axes[:, -width:]
    return pieces, reduced * _VECTOR_SCALE / reduced.std()
