"""arena.toml: the operator's settings."""

import difflib
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, Field, ValidationError

from arena.ranking.rating import RatingSystemName
from arena.records.base import Record
from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.records.saved_text import saved_text
from arena.sandbox.settings import SandboxSettings
from arena.service.accounts.settings import SiteSettings
from arena.service.cluster.settings import ClusterSettings
from arena.service.operations.settings import RetentionSettings
from arena.service.play.settings import TableSettings
from arena.service.sign_in.settings import SignInSettings
from arena.workers.retries import ATTEMPTS
from arena_sdk._shared.toml import read_toml

_Model = TypeVar("_Model", bound=BaseModel)


class LadderSettings(Record):
    rating_system: RatingSystemName | None = Field(
        default=None, description="margins, trueskill or openskill, for every ladder that did not choose its own"
    )
    rest_when_settled: bool = Field(default=True, description="Stop playing a ladder once its ratings are sure")
    validation_deals: int = Field(default=6, ge=1, le=100, description="Deals in a new version's validation match")
    bench_faults: int = Field(default=3, ge=1, description="Faults among its latest matches that bench a bot")
    bench_window: int = Field(default=10, ge=1, description="How many of its latest matches count for that")


class SchedulerSettings(Record):
    workers: int | None = Field(default=None, ge=1, le=1_024, description="Matches at once; as many as fit if absent")
    min_free_mb: int = Field(default=100, ge=0, description="Play pauses while the disk has less room than this")
    attempts: int = Field(default=ATTEMPTS, ge=1, description="Voids after which a build or match is given up")


class Settings(Record):
    database_url: str | None = Field(default=None, description="A PostgreSQL URL; SQLite in the home folder if absent")
    limits: Limits = Limits()
    ladder: LadderSettings = LadderSettings()
    scheduler: SchedulerSettings = SchedulerSettings()
    sandbox: SandboxSettings = SandboxSettings()
    site: SiteSettings = SiteSettings()
    sign_in: SignInSettings = SignInSettings()
    tables: TableSettings = TableSettings()
    cluster: ClusterSettings = ClusterSettings()
    retention: RetentionSettings = RetentionSettings()


def read_settings(path: Path) -> Settings:
    text = settings_text(path)
    try:
        return checked(Settings, read_toml(text))
    except (ValueError, ArenaError) as error:
        raise ArenaError(f"{path}: {error}") from error


def with_stored(in_file: SiteSettings, stored: dict[str, Any]) -> SiteSettings:
    """A key that arena.toml has wins over the one that was set on the site."""
    return SiteSettings.model_validate(stored | in_file.model_dump(exclude_unset=True), extra="ignore")


def settings_text(path: Path) -> str:
    """The file's text, which is empty if there is no file."""
    try:
        return saved_text(path.read_bytes())
    except FileNotFoundError:
        return ""
    except ValueError as error:
        raise ArenaError(f"{path} {error}") from None


def checked(model: type[_Model], values: dict[str, Any]) -> _Model:
    """`values` as a `model`, or an error that names each wrong key."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            path = [str(part) for part in problem["loc"]]
            if problem["type"] == "extra_forbidden":
                problems.append(_unknown_key(model, path))
            else:
                message = problem["msg"].removeprefix("Value error, ")
                problems.append(f"{'.'.join(path)}: {message[:1].lower()}{message[1:]}".removeprefix(": "))
        raise ArenaError("; ".join(problems)) from error


def _unknown_key(model: type[BaseModel], path: list[str]) -> str:
    known = _keys(model)
    key = ".".join(path)
    misplaced = [name for name in known if name.rpartition(".")[2] == path[-1]]
    nearest = misplaced or difflib.get_close_matches(key.lower(), known, n=1)
    return f"unknown key {key}" + (f" (did you mean {nearest[0]}?)" if nearest else "")


def _keys(model: type[BaseModel]) -> list[str]:
    keys = []
    for name, field in model.model_fields.items():
        keys.append(name)
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                prefix = name if kind is field.annotation else f"{name}.NAME"
                keys += [f"{prefix}.{key}" for key in _keys(kind)]
    return keys
