"""The `[cluster]` table of arena.toml."""

from pydantic import Field

from arena.records.base import Record


class ClusterSettings(Record):
    broker_url: str | None = Field(default=None, description="RabbitMQ's URL; with it, workers run all bots")
    architecture: str | None = Field(default=None, description="The workers' processors; the server's if absent")
    lease_seconds: float = Field(
        default=30, ge=2, le=3_600, description="Silence after which a worker counts as lost, and its jobs go to others"
    )
