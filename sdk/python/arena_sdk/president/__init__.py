"""The rules of President: pure, typed and free of I/O. The referee and bots' simulations both run this code."""

from arena_sdk.president.cards import JOKER, RANKS, SUITS, Card, format_cards, parse_cards
from arena_sdk.president.deal import Deal
from arena_sdk.president.effects import Effect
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
from arena_sdk.president.explanation import explain
from arena_sdk.president.leg import DealLog, Decision, Leg
from arena_sdk.president.moves import PASS, Move
from arena_sdk.president.observer import Observer
from arena_sdk.president.presets import PRESET_SUMMARIES
from arena_sdk.president.rules import PRESETS, Rules
from arena_sdk.president.rules_text import parse_rules
from arena_sdk.president.simulation.views import view_of_deal
from arena_sdk.president.titles import title
from arena_sdk.president.tracing import parse_listed_move
from arena_sdk.president.view import View

Deal._view_for = view_of_deal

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
    "Deal",
    "DealEnded",
    "DealLog",
    "DealStarted",
    "Decision",
    "Effect",
    "Event",
    "IllegalMoveError",
    "Leg",
    "Move",
    "NotationError",
    "Observer",
    "Passed",
    "PlayStarted",
    "Played",
    "PresidentError",
    "Revolution",
    "Rules",
    "RulesError",
    "Skipped",
    "View",
    "WentOut",
    "explain",
    "format_cards",
    "parse_cards",
    "parse_listed_move",
    "parse_rules",
    "title",
]
