"""Models of how a deal goes on after a choice. The first finds losses, and a second must agree before one is a mistake.

Nothing here is given more than the seat's `View`.
"""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Protocol

from arena.records.base import ParameterValues
from arena.records.errors import ArenaError
from arena.referee.debug.script import Script
from arena.referee.hosted.namespaces import Namespace
from arena_sdk import Bot, ListeningBot, native
from arena_sdk.answers import reply_of
from arena_sdk.examples import bot_class
from arena_sdk.president import Deal, DealStarted, Leg, Move, View
from arena_sdk.testing import ask

MONTECARLO = import_module("arena_sdk.examples.montecarlo.playouts")
_GUESSES = import_module("arena_sdk.examples.montecarlo.guesses")

Places = Sequence[Sequence[int]]
"""For each guess at the hidden hands, the place that each choice comes to."""


class Model(Protocol):
    def places(self, view: View, choices: Sequence[Move], guesses: int, random: Random) -> Places: ...


@dataclass(frozen=True)
class Expert:
    """The learned policy of the bot `expert`, in the native engine."""

    careful: bool
    """Whether it favours hands that explain the play so far, and works out endings, as that bot does."""

    def places(self, view: View, choices: Sequence[Move], guesses: int, random: Random) -> Places:
        playouts, texts = native.playouts_of(view), [choice.text for choice in choices]
        places: Places = playouts.places(texts, guesses, random.getrandbits(64), self.careful)
        return places


@dataclass(frozen=True)
class RulesOfThumb:
    """The playouts of `montecarlo`."""

    careful: bool = False
    """Whether it favours hands that explain the play so far, which it can do only in Daihinmin."""

    def places(self, view: View, choices: Sequence[Move], guesses: int, random: Random) -> Places:
        if view.kind == "exchange":
            return _places_after_gifts(view, choices, guesses, random, MONTECARLO.play_deal)
        view.random.seed(random.getrandbits(64))
        playouts, draw = MONTECARLO.playouts(view), _GUESSES.Guesses(view).draw if self.careful else view.sample
        return [list(map(playouts.on(draw()), choices)) for _ in range(guesses)]


@dataclass(frozen=True)
class BotModel:
    """A Python bot in every seat, with no clock."""

    new_bot: Callable[[], Bot]

    def places(self, view: View, choices: Sequence[Move], guesses: int, random: Random) -> Places:
        bots = [self.new_bot() for _ in range(view.rules.players)]

        def play_on(deal: Deal, seat: int) -> int:
            while (place := deal.places[seat]) is None:
                bot, moves = bots[deal.to_move], deal.legal_moves()
                if len(moves) == 1 and not deal.is_offer:
                    make(deal, moves[0])
                elif isinstance(bot, ListeningBot):
                    make(deal, ask(self.new_bot(), deal.view(random=random)))
                else:
                    make(deal, reply_of(bot, deal.view(random=random), 0))
            return place

        return places_by_playing(view, choices, guesses, random, play_on)


@dataclass(frozen=True)
class ScriptModel:
    """The bot of an author's script. It takes over this process's folder and imports while it plays."""

    file: Path
    values: ParameterValues

    def places(self, view: View, choices: Sequence[Move], guesses: int, random: Random) -> Places:
        with self._started() as new_bot:
            return BotModel(new_bot).places(view, choices, guesses, random)

    def check(self) -> None:
        """Raises `ArenaError` if the bot cannot be started."""
        with self._started() as new_bot:
            new_bot()

    @contextmanager
    def _started(self) -> Iterator[Callable[[], Bot]]:
        namespace = Namespace(Script(self.file.parent, self.file, (), self.file.parent))

        def new_bot() -> Bot:
            if (bot := namespace.start(dict(self.values))) is None:
                raise RuntimeError("it ended without calling arena_sdk.run")
            return bot

        try:
            yield new_bot
        except (Exception, SystemExit) as error:
            raise ArenaError(f"The model {self.file} failed: {type(error).__name__}: {error}") from None
        finally:
            namespace.close()
            gc.enable()


def first_model() -> Model:
    return Expert(careful=False) if native.engine() else RulesOfThumb()


def second_model(view: View) -> Model:
    if native.engine():
        return Expert(careful=True)
    return RulesOfThumb(careful=True) if MONTECARLO.is_daihinmin(view.rules) else BotModel(bot_class("thrifty"))


def places_by_playing(
    view: View, choices: Sequence[Move], guesses: int, random: Random, play_on: Callable[[Deal, int], int]
) -> Places:
    """`play_on` plays a deal until a seat has its place, and gives that."""
    if view.kind == "exchange":
        return _places_after_gifts(view, choices, guesses, random, play_on)
    deals = (view.sample(random) for _ in range(guesses))
    return [[play_on(make(deal.copy(), choice), view.seat) for choice in choices] for deal in deals]


def make(deal: Deal, reply: object) -> Deal:
    """At an offer, a pass or None declines it."""
    move = reply if isinstance(reply, Move) else Move()
    if deal.is_offer and move.is_pass:
        deal.decline()
    else:
        deal.play(move)
    return deal


def _places_after_gifts(
    view: View, gifts: Sequence[Move], guesses: int, random: Random, play_deal: Callable[[Deal, int], int]
) -> Places:
    """On hands as they might have been dealt. The whole exchange is made again, and other seats give their lowest."""
    start = view.history[0]
    assert isinstance(start, DealStarted)
    finish = sorted(range(view.rules.players), key=start.places.__getitem__)

    def places() -> Iterator[int]:
        dealt = [list(hand) for hand in view.sample_hands(random)]
        for card in view.received:
            dealt[view.seat].remove(card)
            dealt[finish[-1 - start.places[view.seat]]].append(card)
        for gift in gifts:
            leg = Leg.from_hands(view.rules, [dealt], after=(view.players, finish))
            while (asked := leg.decision) and asked.kind == "exchange":
                leg.give(gift.cards if asked.seat == view.seat else asked.hand[: asked.give])
            assert asked
            yield play_deal(Deal(view.rules, leg.deals[0].hands, asked.seat, later_deal=True), view.seat)

    return [list(places()) for _ in range(guesses)]
