"""What a review of one bot's decisions in one match found. Legs, deals and moves count from 0; losses are points."""

from typing import Literal

from arena.records.base import Record

CAVEAT = (
    "Each loss is an estimate from what the seat knew, against a model of the opponents. Real opponents play otherwise."
)

REVIEWED_TOGETHER = 5
"""How many of the latest matches that fit a filter are reviewed."""

Stage = Literal["exchange", "opening", "middle", "ending"]


class ReviewedDecision(Record):
    leg: int
    deal: int
    move: int | None
    """The index in the deal's `moves`. For a declined offer it is the next move's, and for an exchange it is None."""
    turns_before: int
    """The plays and passes before it in the deal, which is how the viewer counts."""
    question: Literal["turn", "offer", "exchange"]
    seat: int
    title: str | None
    """None in a leg's first deal."""
    stage: Stage
    hand: str
    counts: tuple[int, ...] = ()
    """How many cards each seat held."""
    table: str | None
    played: str
    """A move, `decline`, or the cards given back."""
    best: str
    """The same as `played` if no other choice seemed better."""
    loss: float
    """Measured on other guesses than those that chose `best`. So it is not inflated, and noise can make it negative."""
    margin: float
    """Half the width of the loss's 95% interval."""
    confirmed: bool
    """Whether the loss is beyond noise. Only then is the decision called a mistake."""
    kind: str
    """The kind of decision: what was chosen, such as `answer that breaks a set`."""
    better: str | None
    """The kind of `best`, if that differs from `played`."""


class Review(Record):
    bot: int
    """The index in the replay's bots."""
    deals: int
    """How many deals were reviewed."""
    complete: bool
    """False if the bound on its work stopped it before the end of the match."""
    decisions: tuple[ReviewedDecision, ...]
    """Every one that had a choice, worst first."""

    @property
    def mistakes(self) -> list[ReviewedDecision]:
        return [decision for decision in self.decisions if decision.confirmed]

    def fragment(self, at: ReviewedDecision) -> str:
        """What follows the viewer's address, to open it at a decision."""
        return f"#leg={at.leg + 1}&deal={at.deal + 1}&move={at.turns_before}&view={self.bot + 1}"
