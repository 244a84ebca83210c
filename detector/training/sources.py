"""The train splits as the teacher and the transfer set read them."""

import html
import re
from typing import NamedTuple

from detector.evaluation.folder import DataFolder
from detector.training.labels import Given, given_scores

# Shorter texts ("gg", "thanks") recur everywhere, and a model must know them.
_SHORT_CHARACTERS = 25
_MENTION_OR_LINK = re.compile(r"https?://\S+|(?<!\w)@\w+|<user>|\[(?:NAME|USER|URL)\]")


class Source(NamedTuple):
    """A corpus's train text, with that corpus's label as scores."""

    text: str
    corpus: str
    given: Given


def cleaned(text: str) -> str:
    """Decode HTML entities, and remove mentions, links and repeated spaces."""
    return " ".join(_MENTION_OR_LINK.sub(" ", html.unescape(text)).split())


def held_out(folder: DataFolder) -> set[str]:
    """Return, cleaned and in lower case, the texts that training must never see."""
    texts = set()
    for name in folder.corpora + folder.names("eval"):
        rows = folder.rows(name)
        is_suite = name.startswith("eval/") and all(row.split == "test" for row in rows)
        keys = (cleaned(row.text).lower() for row in rows if row.split != "train")
        texts |= {key for key in keys if is_suite or len(key) > _SHORT_CHARACTERS}
    return texts


def train_sources(folder: DataFolder, forbidden: set[str]) -> list[Source]:
    """Return every corpus's train rows, but for those whose text is empty or forbidden."""
    sources = []
    for name in folder.corpora:
        corpus = name.removeprefix("corpora/")
        for row in folder.rows(name, "train"):
            if (text := cleaned(row.text)) and text.lower() not in forbidden:
                sources.append(Source(text, corpus, given_scores(corpus, row)))
    return sources
