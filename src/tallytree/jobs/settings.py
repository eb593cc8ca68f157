"""The service's settings. Each is set by the variable `TALLYTREE_` plus its name."""

import os
import re
from pathlib import Path
from typing import Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from tallytree.errors import InputError, quoted
from tallytree.limits import GIB, MIB

_PREFIX = "TALLYTREE_"
_DAY = 24 * 60 * 60


def _default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "tallytree")


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    workers: NonNegativeInt | None = None  # for long jobs; by default one per GPU, or else one
    warm_up: bool = True  # load every kernel before the first job
    data_dir: Path = Field(default_factory=_default_data_dir)
    redis_url: str | None = None  # by default the store that `serve` runs in the data folder
    files_url: str | None = None  # any fsspec URL; by default a folder in the data folder
    log_format: Literal["json", "text"] | None = None  # by default text on a terminal

    api_keys: str | None = Field(default=None, repr=False)  # with commas between
    allow_anonymous: bool = False  # beyond loopback without keys
    allowed_hosts: str = ""  # further names of a service without keys, with commas between
    published_host: str | None = None  # the address that a container's port is published on
    root_path: str = ""  # the path prefix that a proxy strips
    trusted_proxies: str = "127.0.0.1,::1"  # whose X-Forwarded-Proto is believed: addresses or networks
    cors_origins: str = ""  # the sites whose pages may call the API, with commas between

    max_queued_jobs: PositiveInt = 10_000
    max_queued_bytes: PositiveInt = 64 * GIB
    max_jobs_per_key: PositiveInt = 1000
    max_bytes_per_key: PositiveInt | None = None  # by default half of the queue, where there are several keys
    max_requests_per_minute: PositiveInt = 6000  # for each key
    max_store_bytes: PositiveInt | None = None  # of the store that `serve` runs; by default a quarter of RAM
    max_stored_edge_bytes: NonNegativeInt = 4 * MIB  # of one tree; more are served from its file
    max_tries: PositiveInt = 3
    max_answers: PositiveInt = 32  # kept for each job

    header_seconds: PositiveInt = 10
    upload_idle_seconds: PositiveInt = 60
    least_upload_rate: PositiveInt = 2000  # bytes a second
    queue_seconds: PositiveFloat = _DAY
    job_seconds: PositiveFloat = 60 * 60
    lease_seconds: PositiveInt = 3  # how long a worker may be silent before its job is queued again
    grace_seconds: NonNegativeFloat = 2  # for a running job, once its worker is asked to stop
    retention_seconds: PositiveInt = 7 * _DAY

    @property
    def keys(self) -> list[str]:
        return _words(self.api_keys or "")

    @property
    def host_names(self) -> list[str]:
        return _words(self.allowed_hosts.lower())

    @property
    def origins(self) -> list[str]:
        return [origin.rstrip("/") for origin in _words(self.cors_origins.lower())]

    @property
    def files_location(self) -> str:
        return self.files_url or str(self.data_dir / "files")

    @model_validator(mode="after")
    def _keys_can_be_sent(self) -> Self:
        if self.api_keys is not None and not (self.keys and self.api_keys.isascii()):
            raise ValueError("TALLYTREE_API_KEYS must hold keys in ASCII, with commas between")
        return self

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return Path(os.path.expanduser(folder)).resolve()  # noqa: PTH111, a user may have no home

    @field_validator("port", mode="before")
    @classmethod
    def _not_from_kubernetes(cls, given: object) -> object:
        """A Service named tallytree sets TALLYTREE_PORT=tcp://… in every pod."""
        return cls.model_fields["port"].default if str(given).startswith("tcp://") else given

    @field_validator("root_path")
    @classmethod
    def _one_slash_first(cls, path: str) -> str:
        if not re.fullmatch(r"[\w.~/-]*", path, re.ASCII):
            raise ValueError("it must be a plain path, such as /votes")
        return f"/{path.strip('/')}".rstrip("/")

    @field_validator("cors_origins")
    @classmethod
    def _are_origins(cls, given: str) -> str:
        if not all(re.fullmatch(r"\*|https?://[^/*]+/?", origin) for origin in _words(given)):
            raise ValueError("each must be a scheme and a host, such as https://example.org")
        return given

    @classmethod
    def with_flags(cls, **flags: object) -> Self:
        """The environment's settings, overridden by the flags that were given."""
        try:
            return cls(**{name: value for name, value in flags.items() if value is not None})  # type: ignore[arg-type]
        except ValidationError as invalid:
            first = invalid.errors()[0]
        if not first["loc"]:
            raise InputError(first["msg"].removeprefix("Value error, "))
        raise InputError(f"setting {first['loc'][0]} cannot be {quoted(first['input'])}: {first['msg']}")

    def environment(self) -> dict[str, str]:
        """The variables that hand these settings to another process."""
        values = self.model_dump(exclude_none=True)
        return {_PREFIX + name.upper(): str(value) for name, value in values.items()}
