"""The `[retention]` table of arena.toml."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from arena.records.base import Record

_LARGEST = 100_000_000


def _limit(value: Any) -> Any:
    if value != "unlimited" and (type(value) not in (int, float) or not 0 <= value <= _LARGEST):
        raise ValueError(f'it must be a number from 0 to {_LARGEST:,}, or "unlimited"')
    return value


Limit = Annotated[int | float | Literal["unlimited"], BeforeValidator(_limit)]


class RetentionSettings(Record):
    replay_days: Limit = Field(default="unlimited", description="How long a replay is kept")
    replay_mb: Limit = Field(default="unlimited", description="Room for replays; the oldest go first")
    log_days: Limit = Field(default=30, description="How long bots' output and notes are kept")
    log_mb: Limit = Field(default=5_000, description="Room for bots' output and notes; the oldest go first")
    review_days: Limit = Field(default=90, description="How long a review is kept")
    retired_days: Limit = Field(default=7, description="How long a retired or unbuildable version's files are kept")
    audit_days: Limit = Field(default=365, description="How long after a ladder closes its retired versions are kept")
    image_days: Limit = Field(default=1, description="How long a version stays installed once it no longer plays")
    abandoned_days: Limit = Field(default=30, description="How long a job that was given up is kept")
