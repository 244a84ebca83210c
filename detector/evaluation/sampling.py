"""Samples that are the same on every machine, and of which a larger holds every smaller."""

import hashlib
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def stable_hash(text: str) -> int:
    """Return a 64-bit number that depends on the text alone."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8])


def sample(items: Iterable[T], count: int | None, key: Callable[[T], str] = str) -> list[T]:
    """Return the `count` items whose keys hash lowest, or all of them in that order."""
    return sorted(items, key=lambda item: stable_hash(key(item)))[:count]
