"""Write a bot that plays President: extend `Bot`, and `run` it."""

from arena_sdk.bot import Bot
from arena_sdk.hooks import DealResult, LegSetup, ListeningBot
from arena_sdk.parameters import Parameter
from arena_sdk.president import PASS, Card, Deal, IllegalMoveError, Move, Rules, View, format_cards, parse_cards
from arena_sdk.running import run

__all__ = [
    "PASS",
    "Bot",
    "Card",
    "Deal",
    "DealResult",
    "IllegalMoveError",
    "LegSetup",
    "ListeningBot",
    "Move",
    "Parameter",
    "Rules",
    "View",
    "format_cards",
    "parse_cards",
    "run",
]
