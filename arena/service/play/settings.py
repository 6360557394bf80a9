"""The `[tables]` table of arena.toml."""

from pydantic import Field

from arena.records.base import Record


class TableSettings(Record):
    max_open: int = Field(default=4, ge=0, description="Games against people at once; 0 turns them off")
    max_per_user: int = Field(default=1, ge=1, description="Games that one person may have open")
    away_seconds: float = Field(default=90, gt=0, description="A game ends once its page has been closed this long")
    idle_seconds: float = Field(default=600, gt=0, description="A game ends when a move takes its person this long")
