"""A model folder: safetensors and JSON files, and a manifest that describes and checks them."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from detector.errors import DetectorError

_FORMAT = 1
_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class ModelFolder:
    """Each stage of training adds its own section to the manifest, and its own files."""

    path: Path

    def section(self, name: str) -> dict[str, Any]:
        """Return one stage's settings."""
        manifest = self._manifest()
        if name not in manifest:
            raise DetectorError(
                f"The model in {self.path} has no '{name}' part: run that stage of "
                "`reconsider train`."
            )
        return dict(manifest[name])

    def file(self, name: str) -> bytes:
        """Return a file's content, if it is what was saved."""
        content = self._read(name)
        if hashlib.sha256(content).hexdigest() != self.section("sha256").get(name):
            raise self._damaged(name, "its checksum is wrong")
        return content

    def save(self, name: str, settings: dict[str, Any], files: dict[str, bytes]) -> None:
        """Write one stage's settings and files, and keep the other stages'."""
        self.path.mkdir(parents=True, exist_ok=True)
        exists = (self.path / _MANIFEST).exists()
        manifest: dict[str, Any] = self._manifest() if exists else {"format": _FORMAT, "sha256": {}}
        manifest[name] = settings
        for file, content in files.items():
            (self.path / file).write_bytes(content)
            manifest["sha256"][file] = hashlib.sha256(content).hexdigest()
        (self.path / _MANIFEST).write_bytes(json.dumps(manifest, indent=2).encode() + b"\n")

    def _manifest(self) -> dict[str, Any]:
        try:
            manifest = json.loads(self._read(_MANIFEST))
        except ValueError as error:
            raise self._damaged(_MANIFEST, "it is not JSON") from error
        if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
            raise self._damaged(_MANIFEST, f"it is not in format {_FORMAT}")
        return manifest

    def _read(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise self._damaged(name, str(error.strerror).lower()) from error

    def _damaged(self, name: str, reason: str) -> DetectorError:
        return DetectorError(
            f"Cannot use the model file {self.path / name}: {reason}. "
            "Reinstall Reconsider, or restore the file."
        )


SHIPPED = ModelFolder(Path(__file__).parent / "weights")
