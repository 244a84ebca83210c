"""config.toml as validated, frozen settings."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from bot.errors import UserError
from bot.paths import config_file


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class DetectorConfig(_Section):
    """How the models run."""

    slur_check: bool = True
    threads: int = Field(default=0, ge=0, le=256)
    queue_size: int = Field(default=10_000, ge=1, le=1_000_000)


class DmConfig(_Section):
    """How many warnings may be sent."""

    cooldown_minutes: int = Field(default=5, ge=0, le=1440)
    new_per_minute: int = Field(default=5, ge=0)
    new_per_hour: int = Field(default=25, ge=0)


class PrivacyConfig(_Section):
    """What the operator promises to members."""

    policy_url: str = Field(default="", max_length=500)
    removed_server_days: int = Field(default=30, ge=1, le=365)

    @field_validator("policy_url")
    @classmethod
    def _is_a_link(cls, url: str) -> str:
        if url and not re.fullmatch(r"https?://\S+", url):
            raise ValueError("should be a link that starts with https://")
        return url


class GatewayConfig(_Section):
    """The connection to Discord."""

    catch_up_minutes: int = Field(default=30, ge=0, le=1440)
    shard_count: int = Field(default=1, ge=1, le=10_000)
    shards: str = ""

    @property
    def shard_ids(self) -> range:
        """The shards that this process runs."""
        if not self.shards:
            return range(self.shard_count)
        first, _, last = self.shards.partition("-")
        return range(int(first), int(last or first) + 1)

    @property
    def is_partial(self) -> bool:
        """Whether other processes run the remaining shards."""
        return len(self.shard_ids) < self.shard_count

    def shard_of(self, guild_id: int) -> int:
        """The shard that gets a server's events."""
        return (guild_id >> 22) % self.shard_count

    def owns(self, guild_id: int) -> bool:
        """Whether a server's events come to this process."""
        return self.shard_of(guild_id) in self.shard_ids

    @model_validator(mode="after")
    def _shards_exist(self) -> Self:
        well_formed = re.fullmatch(r"(\d+(-\d+)?)?", self.shards)
        if not (well_formed and self.shard_ids and self.shard_ids[-1] < self.shard_count):
            raise ValueError(
                f'shards = "{self.shards}" should be a number or a range within '
                f'"0-{self.shard_count - 1}", since shard_count is {self.shard_count}'
            )
        return self


class MetricsConfig(_Section):
    """The Prometheus and health endpoints."""

    enabled: bool = False
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=9464, ge=1, le=65535)


class Config(_Section):
    """Everything in config.toml."""

    detector: DetectorConfig = DetectorConfig()
    dms: DmConfig = DmConfig()
    privacy: PrivacyConfig = PrivacyConfig()
    gateway: GatewayConfig = GatewayConfig()
    metrics: MetricsConfig = MetricsConfig()


def load_config(path: Path | None = None) -> Config:
    """Read a config file, by default the one that `config_file` finds."""
    path = path or config_file()
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
    return parse_config(values, source=str(path))


def parse_config(values: Mapping[str, Any], source: str = "Configuration") -> Config:
    """Validate nested settings, naming every unknown key and bad value."""
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        faults = "; ".join(_describe(fault) for fault in error.errors())
        raise UserError(f"{source}: {faults}.") from None


def _describe(fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        # The value is left out, since it may be a misplaced token.
        return f"unknown key {key}"
    if fault["type"] == "model_type":
        return f"{key} should be a section, written [{key}]"
    reason = re.sub(r"^(Value error, |Input |String )", "", fault["msg"])
    if isinstance(fault["input"], dict):
        return f"[{key}] {reason}"
    return f"{key} = {fault['input']!r} {reason}"
