"""The rules of President: pure, typed and free of I/O. The referee and bots' simulations both run this code."""

from arena_sdk.president.cards import JOKER, RANKS, SUITS, Card, format_cards, parse_cards
from arena_sdk.president.errors import IllegalMoveError, NotationError, PresidentError, RulesError
from arena_sdk.president.events import (
    CardsGiven,
    Cleared,
    DealEnded,
    DealStarted,
    Event,
    Passed,
    Played,
    PlayStarted,
    Revolution,
    Skipped,
    WentOut,
)
from arena_sdk.president.moves import PASS, Move
from arena_sdk.president.presets import PRESET_SUMMARIES
from arena_sdk.president.rules import PRESETS, Rules
from arena_sdk.president.titles import title

__all__ = [
    "JOKER",
    "PASS",
    "PRESETS",
    "PRESET_SUMMARIES",
    "RANKS",
    "SUITS",
    "Card",
    "CardsGiven",
    "Cleared",
    "DealEnded",
    "DealStarted",
    "Event",
    "IllegalMoveError",
    "Move",
    "NotationError",
    "Passed",
    "PlayStarted",
    "Played",
    "PresidentError",
    "Revolution",
    "Rules",
    "RulesError",
    "Skipped",
    "WentOut",
    "format_cards",
    "parse_cards",
    "title",
]
