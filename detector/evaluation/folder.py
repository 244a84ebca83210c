"""The data folder that docs/training.md lays out."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from detector.corpus import WRITTEN_CHAT, Row, read_corpus
from detector.errors import DetectorError


class DataFolder:
    """Reads each file of a data folder once."""

    def __init__(self, root: Path) -> None:
        if not (root / "corpora").is_dir():
            raise DetectorError(
                f"{root} has no corpora/ folder. docs/training.md describes the data folder."
            )
        self.root = root
        self._rows: dict[str, list[Row]] = {}

    @cached_property
    def corpora(self) -> list[str]:
        """The names of the training corpora. `written_chat` is always the package's own copy."""
        return sorted({*self.names("corpora"), "corpora/written_chat"})

    def names(self, part: str) -> list[str]:
        """Return the names of the sets in a sub-folder, such as `eval/hatecheck`."""
        files = [*self.root.glob(f"{part}/*.jsonl"), *self.root.glob(f"{part}/*.jsonl.gz")]
        return sorted({f"{part}/{file.name.rpartition('.jsonl')[0]}" for file in files})

    def rows(self, name: str, split: str | None = None) -> list[Row]:
        """Return the rows of a set such as `eval/hatecheck`, or those of one split."""
        if name not in self._rows:
            self._rows[name] = read_corpus(self._path(name))
        return [row for row in self._rows[name] if split in (None, row.split)]

    def unseen(self, rows: Iterable[Row]) -> list[Row]:
        """Keep the rows whose text, ignoring case, is in no train split and no transfer row."""
        listed = list(rows)
        keys = _keys(pa.array([row.text for row in listed], pa.large_string()))
        seen = set(self._trained_on.filter(pc.is_in(self._trained_on, keys)).to_pylist())
        return [row for row, key in zip(listed, keys.to_pylist(), strict=True) if key not in seen]

    def _path(self, name: str) -> Path:
        if name == "corpora/written_chat":
            return WRITTEN_CHAT
        plain = self.root / f"{name}.jsonl"
        return plain if plain.exists() else self.root / f"{name}.jsonl.gz"

    @cached_property
    def _trained_on(self) -> pa.ChunkedArray:
        parts = sorted((self.root / "transfer").glob("*.parquet"))
        if not parts:
            raise DetectorError(
                f"{self.root} has no transfer/*.parquet, so the texts that training saw are "
                "unknown. docs/training.md says how to build the transfer set."
            )
        texts = [row.text for name in self.corpora for row in self.rows(name, "train")]
        chunks = [pa.array(texts, pa.large_string())]
        for part in parts:
            chunks += pq.read_table(part, columns=["text"])["text"].cast(pa.large_string()).chunks
        return _keys(pa.chunked_array(chunks))


def _keys(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.utf8_lower(pc.utf8_trim_whitespace(texts))
