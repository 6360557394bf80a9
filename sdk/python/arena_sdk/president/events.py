"""What happens in a leg, as the protocol tells it. Tuples go by seat, and places count from 0 for President."""

from dataclasses import dataclass

from arena_sdk.president.cards import Card
from arena_sdk.president.moves import Move


@dataclass(frozen=True, slots=True)
class DealStarted:
    number: int
    seat: int | None
    """The seat that this is told to; None for a spectator."""
    players: tuple[int, ...]
    """Who sits where. A player is known by the seat that it had in the leg's first deal."""
    dealer: int
    counts: tuple[int, ...]
    places: tuple[int, ...]
    """The place that each seat's player took in the last deal; empty in the first."""
    hand: tuple[Card, ...]
    """The seat's cards before any exchange; empty for a spectator."""


@dataclass(frozen=True, slots=True)
class CardsGiven:
    giver: int
    receiver: int
    count: int
    cards: tuple[Card, ...]
    """Empty unless this is told to the giver or the receiver."""


@dataclass(frozen=True, slots=True)
class PlayStarted:
    leader: int


@dataclass(frozen=True, slots=True)
class Played:
    seat: int
    move: Move
    out_of_turn: bool = False


@dataclass(frozen=True, slots=True)
class Passed:
    seat: int


@dataclass(frozen=True, slots=True)
class Skipped:
    seat: int


@dataclass(frozen=True, slots=True)
class Cleared:
    leader: int


@dataclass(frozen=True, slots=True)
class Revolution:
    reversed: bool


@dataclass(frozen=True, slots=True)
class WentOut:
    seat: int
    place: int


@dataclass(frozen=True, slots=True)
class DealEnded:
    finish: tuple[int, ...]
    """The seats, best place first."""
    points: tuple[int, ...]


Event = DealStarted | CardsGiven | PlayStarted | Played | Passed | Skipped | Cleared | Revolution | WentOut | DealEnded
