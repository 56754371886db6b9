"""Everything that an operator can set. Each is an environment variable, `SHEAF_<NAME>`."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from hub.logs import LogFormat
from hub.memory.semantic.model import DEFAULT_MODEL
from hub.rates import parse_rate
from sheaf._state import default_state, expanded
from sheaf.models.derivation import Language
from workers.document import Bounds
from workers.pool import Engine, granted_cpus

_DEFAULT = Bounds()
_Listed = BeforeValidator(lambda value: re.findall(r"[^\s,]+", value) if isinstance(value, str) else value)
_Joined = BeforeValidator(lambda value: value.replace("+", ",") if isinstance(value, str) else value)
_Address = Annotated[str, Field(pattern=r"^https?://\S+$"), AfterValidator(lambda url: url.rstrip("/"))]
_Origin = Annotated[str, Field(pattern="^https?://[^/*]+/?$"), AfterValidator(lambda url: url.rstrip("/").lower())]


def _beginning(*schemes: str) -> AfterValidator:
    """For a URL that may hold a password, and so stays out of every message."""

    def check(url: SecretStr) -> SecretStr:
        if not url.get_secret_value().startswith(schemes):
            raise ValueError(f"give a URL that begins with {' or '.join(schemes)}")
        return url

    return AfterValidator(check)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SHEAF_", env_ignore_empty=True, frozen=True)

    state: Annotated[Path, AfterValidator(expanded)] = Field(default_factory=default_state)
    host: str = "127.0.0.1"
    port: int = Field(default=8787, ge=0, le=65535)
    workers: int = Field(default_factory=granted_cpus, ge=0, le=512)
    rate_limit: str = "6000/minute"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    log_format: LogFormat = "auto"
    failed_auth_limit: str = "100/minute"
    public_url: _Address | None = None
    cors_origins: Annotated[list[_Origin], NoDecode, _Listed] = []
    task_log_intents: Annotated[list[str], NoDecode, _Listed] = []

    max_artifact: ByteSize = Field(default=ByteSize(16 << 30), le=1 << 50)
    upload_idle_hours: float = Field(default=24, gt=0, le=24 * 3650)
    quota: ByteSize | None = None
    disk_headroom: ByteSize = ByteSize(256 << 20)
    trash_days: float = Field(default=30, ge=0, le=36_500)
    gc_hours: float = Field(default=24, ge=0, le=24 * 365)

    confine_workers: bool = True
    languages: Annotated[list[Language], NoDecode, _Listed, _Joined] = Field(
        default=["eng"], min_length=1, max_length=8
    )
    ocr_engine: Engine = "auto"
    second_opinion: bool = True
    max_pages: int = Field(default=_DEFAULT.pages, ge=1, le=1_000_000)
    max_text: ByteSize = Field(default=ByteSize(_DEFAULT.document_bytes), ge=1, le=1 << 30)
    page_seconds: float = Field(default=_DEFAULT.page_seconds, gt=0, le=86_400)
    worker_memory: ByteSize = Field(default=ByteSize(_DEFAULT.memory_bytes), ge=256 << 20, le=1 << 50)

    semantic: bool = False
    embedding_model: str = DEFAULT_MODEL
    qdrant_url: str | None = Field(default=None, pattern="^https?://")
    qdrant_api_key: SecretStr | None = None

    broker_url: Annotated[SecretStr, _beginning("redis://", "rediss://", "amqp://", "amqps://")] | None = None
    fleet_url: _Address | None = None
    database_url: Annotated[SecretStr, _beginning("postgresql://", "postgres://")] | None = None
    storage_url: str | None = Field(default=None, pattern="^s3://[^/]")
    redis_url: Annotated[SecretStr, _beginning("redis://", "rediss://")] | None = None
    bus_prefix: str = Field(default="sheaf", pattern=r"^[\w.:-]{1,64}$")
    bus_secret: SecretStr | None = Field(default=None, min_length=32)

    @field_validator("rate_limit", "failed_auth_limit")
    @classmethod
    def _is_a_rate(cls, text: str) -> str:
        parse_rate(text)
        return text

    @property
    def qdrant_key(self) -> str | None:
        return self.qdrant_api_key.get_secret_value() if self.qdrant_api_key else None

    @property
    def bounds(self) -> Bounds:
        return Bounds(
            pages=self.max_pages,
            document_bytes=self.max_text,
            page_seconds=self.page_seconds,
            memory_bytes=self.worker_memory,
        )
