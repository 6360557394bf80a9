"""Plays matches among sources in this process, with no referee, and keeps their replays."""

import functools

from arena.records.limits import Limits
from arena.records.replay import LegRecord, Replay
from arena.referee.recorded_leg import RecordedLeg
from arena_sdk import Bot, seeds
from arena_sdk.president import Leg, Observer
from arena_sdk.president.titles import title
from tests.support.seasons.cheats import Accomplice


@functools.cache
def bot_class(source):
    exec(source, scope := {"__name__": "entry"})
    return next(value for value in scope.values() if isinstance(value, type) and Bot in value.__bases__)


def play(rules, sources, seed, deals=10, favours=None):
    """A mirrored match. `favours` maps an accomplice's index to its style and its partner's index."""
    shuffles, points, legs = seeds.shuffles(seed, rules, deals), [0] * len(sources), []
    for number, seating in enumerate(seeds.rotations(seeds.seating(seed, len(sources)))):
        own_seeds = tuple(seeds.bot_seed(seed, number, bot) for bot in range(len(sources)))
        bots = [bot_class(sources[bot])() for bot in seating]
        for bot, (style, partner) in (favours or {}).items():
            bots[seating.index(bot)] = Accomplice(bots[seating.index(bot)], style, seating.index(partner))
        leg = Leg(rules, shuffles)
        _play_leg(leg, bots, [Observer(rules, deals=deals, seed=own_seeds[bot]) for bot in seating])
        legs.append(LegRecord(seeds=own_seeds, deals=RecordedLeg(leg, seating, [None] * len(bots)).records()))
        for bot, scored in zip(seating, leg.points, strict=True):
            points[bot] += scored
    return Replay(
        rules=rules,
        limits=Limits(),
        deals=deals,
        mirror=True,
        clock="cpu",
        bots=tuple(f"bot {number}" for number in range(1, len(sources) + 1)),
        digests=(None,) * len(sources),
        points=tuple(points),
        faults=(),
        legs=tuple(legs),
        untimed=tuple(range(len(sources))),
    )


class _QuickView:
    """Answers the usual questions straight from the leg, and builds the real view only for any other."""

    def __init__(self, leg, decision, observer, last_player, strengths):
        self._leg, self._observer, self.random = leg, observer, observer.random
        self.kind, self.seat, self._player, self.hand, self.legal_moves, self.table, self.counts, _ = decision
        self.players, self.last_player = leg.deals[-1].players, last_player if self.table else None
        if leg.rules.revolution == "no":
            self.strength = strengths.__getitem__

    @functools.cached_property
    def titles(self):
        return _titles(self._leg.deals[-1].places)

    @functools.cached_property
    def scores(self):
        return [self._leg.points[player] for player in self.players]

    @functools.cached_property
    def _real(self):
        self._observer.see(self._leg.take_events(self._player))
        return self._observer.view(self.kind)

    def __getattr__(self, name):
        setattr(self, name, value := getattr(self._real, name))
        return value


@functools.cache
def _titles(places):
    return tuple(title(place, len(places)) for place in places)


def _play_leg(leg, bots, observers):
    strengths, last_player = {card: leg.rules.strength(card) for card in leg.rules.deck()}, None
    while decision := leg.decision:
        bot = bots[decision.player]
        if decision.is_forced:
            move = decision.legal_moves[0]
        else:
            view = _QuickView(leg, decision, observers[decision.player], last_player, strengths)
            if decision.kind == "exchange":
                leg.give(bot.give_back(view, decision.give))
                continue
            move = bot.play(view) if decision.kind == "turn" else bot.interject(view)
        if move is None:
            leg.decline()
        else:
            leg.play(move)
            last_player = decision.seat if move.cards else last_player
