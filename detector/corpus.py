"""Reads the corpus format: JSON Lines, plain or gzipped, with `text`, `split` and `orig`."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from detector.errors import DetectorError

WRITTEN_CHAT = Path(__file__).parent / "data" / "written_chat.jsonl"


@dataclass(frozen=True, slots=True)
class Row:
    """One text with its source's own labels."""

    id: str
    text: str
    split: str | None
    orig: dict[str, Any]
    spans: list[list[int]] | None = None


def read_corpus(path: Path, split: str | None = None) -> list[Row]:
    """Return a file's rows, or those of one split."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines if line.strip()]
        return [
            Row(str(r["id"]), r["text"], r["split"], r["orig"], r.get("spans"))
            for r in records
            if split in (None, r["split"])
        ]
    except (OSError, ValueError, KeyError) as error:
        raise DetectorError(
            f"Cannot read the corpus {path}: {error}. docs/training.md describes the format."
        ) from error
