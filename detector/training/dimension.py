"""The `dimension` stage: builds the slur dimension from pairs of a slur and a neutral name."""

import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from detector.errors import DetectorError
from detector.folder import ModelFolder
from detector.slur_check import DIMENSION_FILE
from detector.slur_dimension import ENCODER, Encoder, Unit

Pair = tuple[str, str]

CONTEXTS = 10
_LONGEST_CONTEXT = 400
_TEMPLATE = "they were talking about the {} again"


def read_pairs(path: Path) -> list[Pair]:
    """Read one `slur;neutral name` a line. A comma or a tab may stand for the semicolon."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise DetectorError(f"Cannot read {path} as UTF-8 text: {error}") from error
    pairs = []
    for number, line in enumerate(lines, start=1):
        match [term for part in re.split(r"[;,\t]", line) if (term := part.strip(' "'))]:
            case [slur, neutral]:
                pairs.append((slur, neutral))
            case [_, *_]:
                raise DetectorError(f"{path}, line {number}: expected 'slur;neutral name'.")
    if not pairs:
        raise DetectorError(f"{path} holds no pairs. Write one 'slur;neutral name' a line.")
    return pairs


def find_contexts(term: str, texts: Sequence[str], count: int, seed: int) -> list[Unit]:
    """Sample texts that hold the term. If none does, a plain sentence stands in."""
    term = term.lower()
    pattern = re.compile(rf"\b{re.escape(term)}\b", re.IGNORECASE)
    candidates = (t for t in texts if len(t) <= _LONGEST_CONTEXT and term in t.lower())
    units = [Unit(text, *match.span()) for text in candidates if (match := pattern.search(text))]
    if not units:
        start = _TEMPLATE.index("{}")
        return [Unit(_TEMPLATE.format(term), start, start + len(term))]
    return random.Random(f"{seed} {term}").sample(units, min(count, len(units)))


def dimension_of(pairs: Sequence[Pair], vectors: Mapping[str, Tensor]) -> Tensor:
    """Return the mean of slur minus neutral, from each term's vectors in its contexts."""
    differences = [vectors[slur].mean(0) - vectors[neutral].mean(0) for slur, neutral in pairs]
    return torch.stack(differences).mean(0)


def build_dimension(
    pairs: Sequence[Pair], texts: Sequence[str], out: ModelFolder, seed: int = 0
) -> None:
    """Save the dimension of the pairs, with contexts drawn from `texts`."""
    encoder = Encoder()
    terms = {term for pair in pairs for term in pair}
    vectors = {term: encoder.embed(find_contexts(term, texts, CONTEXTS, seed)) for term in terms}
    content = safetensors.torch.save({"dimension": dimension_of(pairs, vectors)})
    settings = {"encoder": ENCODER, "pairs": len(pairs), "contexts": CONTEXTS, "seed": seed}
    out.save("dimension", settings, {DIMENSION_FILE: content})
