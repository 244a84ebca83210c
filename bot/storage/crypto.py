"""Encryption of members' text, and keyed hashes for finding it again."""

import hmac
import os
import secrets
import tempfile
from pathlib import Path
from typing import Self

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from bot.errors import UserError

_KEY_BYTES = 32
_NONCE_BYTES = 12


class Cipher:
    """AES-256-GCM and HMAC-SHA-256, under separate keys derived from one secret."""

    def __init__(self, secret: bytes) -> None:
        self._aes = AESGCM(hmac.digest(secret, b"encryption", "sha256"))
        self._hash_key = hmac.digest(secret, b"hashing", "sha256")
        self.fingerprint = hmac.digest(secret, b"fingerprint", "sha256").hex()

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a key file."""
        try:
            secret = bytes.fromhex(path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise UserError(f"Cannot read the key {path}: {error.strerror}.") from None
        except ValueError:
            secret = b""
        if len(secret) != _KEY_BYTES:
            raise UserError(f"The key {path} is damaged. Restore it from a backup.")
        return cls(secret)

    def encrypt(self, text: str) -> bytes:
        """Seal a text under a fresh nonce."""
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, _encode(text), None)

    def decrypt(self, sealed: bytes) -> str:
        """Open what `encrypt` sealed."""
        return self._aes.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None).decode()

    def digest(self, guild_id: int, text: str) -> bytes:
        """A keyed hash that differs from server to server."""
        return hmac.digest(self._hash_key, _encode(f"{guild_id}:{text}"), "sha256")[:16]


def create_key(path: Path) -> None:
    """Write a new key, whole or not at all, that only its owner can read."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        draft.write(secrets.token_hex(_KEY_BYTES) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).rename(path)


def _encode(text: str) -> bytes:
    # JSON can carry half of a surrogate pair; one "?" in its place keeps every offset valid.
    return text.encode(errors="replace")
