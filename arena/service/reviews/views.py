"""What is reported about reviews."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from arena.records.review import Review
from arena.service.views import ApiModel


class ReviewView(ApiModel):
    id: int
    match: int | None = Field(description="Null for a game that you played in the browser")
    bot: str = Field(description="The bot, or the person, whose play is reviewed")
    position: int = Field(description="Its index in the match's bots")
    asked_at: datetime
    state: Literal["queued", "running", "finished", "failed"]
    remark: str | None = Field(description="What it waits for, or why it failed")
    mistakes: int | None = Field(description="How many it found, once it has finished")


class ReviewReport(ReviewView):
    review: Review | None = Field(description="What it found, once it has finished")
