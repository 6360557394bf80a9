"""What the presenter's page is sent. This JSON is private to that page, and may change."""

from typing import Literal

from pydantic import Field

from arena.service.tournaments.views import RoundToCome, RoundView
from arena.service.views import ApiModel


class Contender(ApiModel):
    bot: str
    owner: str | None = None
    seed: int
    rank: int | None = None
    figure: str = ""
    note: str = ""
    lit: bool = Field(default=False, description="It goes on, or its rank has just been revealed")


class ShownDeal(ApiModel):
    match: int = Field(exclude=True)
    index: int = Field(exclude=True, description="Among all of the match's deals")
    order: list[int] = Field(exclude=True, description="The replay's bots by seed, so that each keeps its colour")
    bots: list[str] = Field(description="In that order")
    points: list[int | None] = Field(description="At this table before the deal, unless they are kept back")


class Scene(ApiModel):
    """One step. It holds nothing of any later one."""

    step: str = ""
    kind: Literal["opening", "round", "table", "deal", "scores", "standings", "champion"]
    heading: str
    caption: str = ""
    remarks: list[str] = Field(default=[])
    entries: list[Contender] = Field(default=[])
    more: int = Field(default=0, description="The entries or tables that there is no room for")
    rounds: list[RoundView] = Field(default=[])
    to_come: list[RoundToCome] = Field(default=[])
    ranks: list[Contender | int] = Field(default=[], description="A number is a place that is still face down")
    deal: ShownDeal | None = None
