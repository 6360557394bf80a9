"""Plays a replay through the rules again, and gives each seat the views that it had."""

import json
import os
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from arena_sdk.answers import Reply, apply_reply
from arena_sdk.president import (
    Card,
    Decision,
    IllegalMoveError,
    Leg,
    Observer,
    PresidentError,
    Rules,
    View,
)
from arena_sdk.president.errors import NewerRulesError, quoted
from arena_sdk.replays import file
from arena_sdk.replays.recording import Replay
from arena_sdk.replays.walk import DealWalk
from arena_sdk.seated import bank_after

Source = str | os.PathLike[str] | bytes | Replay | Mapping[str, Any]


@dataclass(frozen=True)
class RecordedDecision:
    """One answer in a match. Legs, deals and moves count from 0, as in the export."""

    bot: int
    """The index of the bot among the replay's."""
    name: str
    leg: int
    deal: int
    move: int
    """The index of the answer in the deal's moves. For a gift or an unlisted decline, that of the next move."""
    view: View
    answer: Reply
    """A move, the cards given back in an exchange, or None for an offer that was declined."""
    give: int
    """How many cards an exchange asked for; 0 otherwise."""
    think_ms: int
    hands: tuple[tuple[Card, ...], ...]
    """What every seat really held, which the view does not show."""
    place: int | None
    """The place that the seat took in this deal, 0 for President; None if a fault cut the deal short."""
    points: int | None


def decisions(
    replay: Source, bot: int | str | None = None, *, leg: int | None = None, forced: bool = False
) -> Iterator[RecordedDecision]:
    """The decisions of a replay file or an export, given as a path, as bytes or as the export's dict, in order.

    `bot` is an index, or a name, which takes in every bot of that name. With `forced`, turns that had only one legal
    move are included, though no bot was asked them. A question that a fault left unanswered is not.
    """
    try:
        match = _read(replay)
        rules, names, legs = Rules.from_stored(match["rules"]), list(match["bots"]), range(len(match["legs"]))
    except (file.UnreadableReplayError, NewerRulesError):
        raise
    except (*file.MALFORMED, AttributeError):
        raise file.damaged("its contents are not laid out as a replay's") from None
    bots = [index for index, name in enumerate(names) if bot in (None, index, name)]
    if not bots:
        raise PresidentError(f"this replay has no bot {quoted(bot)}: its bots are {', '.join(map(quoted, names))}")
    if leg is not None and leg not in legs:
        raise PresidentError(f"this replay has legs 0 to {len(legs) - 1}, not {quoted(leg)}")
    return _stream(match, rules, legs if leg is None else [leg], bots, forced)


def _read(replay: Source) -> Mapping[str, Any]:
    if isinstance(replay, Replay):
        replay = replay.data
    if isinstance(replay, str | os.PathLike):
        with Path(replay).open("rb") as opened:
            replay = opened.read(file.MAX_UNPACKED + 1)
    if isinstance(replay, bytes):
        replay = json.loads(replay) if replay[:20].lstrip().startswith(b"{") else file.parse(file.unpack(replay))
    if not isinstance(replay, Mapping):
        raise file.UnreadableReplayError(
            f"A replay is a path, a file's bytes or an export's dict, not {quoted(replay)}."
        )
    if (version := replay.get("format", file.FORMAT)) != file.FORMAT:
        raise file.UnreadableReplayError(f"This export is in format {quoted(version)}. Upgrade president-arena.")
    return replay


def _stream(
    match: Mapping[str, Any], rules: Rules, legs: Collection[int], bots: Collection[int], forced: bool
) -> Iterator[RecordedDecision]:
    for number in legs:
        try:
            if match["legs"][number]["deals"]:
                yield from _LegStream(match, rules, number, bots, forced)
        except PresidentError as error:
            raise file.damaged(f"leg {number} does not follow the rules ({error})") from None
        except (*file.MALFORMED, AttributeError):
            raise file.damaged("its contents are not laid out as a replay's") from None


class _LegStream:
    def __init__(
        self, match: Mapping[str, Any], rules: Rules, number: int, bots: Collection[int], forced: bool
    ) -> None:
        self._names, self._number, self._forced = match["bots"], number, forced
        self._deals, seeds = match["legs"][number]["deals"], match["legs"][number]["seeds"]
        self._seating = self._deals[0]["players"]
        self._game = Leg.from_hands(rules, (deal["dealt"] for deal in self._deals))
        self._observers = {
            bot: Observer(rules, deals=match["deals"], seed=seeds[bot], timer=time.process_time) for bot in bots
        }
        limits, untimed = match["limits"], match.get("untimed", ())
        self._move_ms = {bot: None if bot in untimed else limits["move_ms"] for bot in bots}
        self._bank_ms = {bot: 0 if bot in untimed else limits["bank_ms"] for bot in bots}

    def __iter__(self) -> Iterator[RecordedDecision]:
        for number, deal in enumerate(self._deals):
            log = self._game.deals[number]
            walk = DealWalk(self._game, log, deal)
            for answer, think_ms in chain(walk.exchange(), walk.play()):
                self._deal, self._move = number, walk.move
                yield from self._answer(answer, think_ms)
            if log.finish != tuple(deal["finish"]):
                raise IllegalMoveError(f"the moves of deal {number} do not lead to its finish")

    def _answer(self, answer: Reply, think_ms: int) -> list[RecordedDecision]:
        game, decision = self._game, self._pending()
        bot = self._seating[decision.player]
        wanted = bot in self._observers and (self._forced or not decision.is_forced)
        recorded = [self._recorded(bot, decision, answer, think_ms)] if wanted else []
        apply_reply(game, answer)
        if (move_ms := self._move_ms.get(bot)) is not None:
            self._bank_ms[bot] = bank_after(self._bank_ms[bot], move_ms, think_ms)
        return recorded

    def _recorded(self, bot: int, decision: Decision, answer: Reply, think_ms: int) -> RecordedDecision:
        observer, finish = self._observers[bot], self._deals[self._deal]["finish"]
        observer.see(self._game.take_events(decision.player))
        place = finish.index(decision.seat) if finish else None
        return RecordedDecision(
            bot=bot,
            name=self._names[bot],
            leg=self._number,
            deal=self._deal,
            move=self._move,
            view=observer.view(decision.kind, move_ms=self._move_ms[bot], bank_ms=self._bank_ms[bot]),
            answer=answer,
            give=decision.give,
            think_ms=think_ms,
            hands=tuple(map(self._game.hand, range(len(self._seating)))),
            place=place,
            points=None if place is None else len(finish) - 1 - place,
        )

    def _pending(self) -> Decision:
        if (decision := self._game.decision) is None:
            raise IllegalMoveError("the leg is over")
        return decision
