"""A finished match with every card shown. A deal is played through the rules only when it is asked for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_

from arena.records.errors import ArenaError, NotFoundError
from arena.records.match import Note
from arena.records.replay import DealRecord, Replay
from arena.referee.playback import DifferenceError, Playback
from arena.web.viewer.outline import Json, deal_outline, kinds, match_outline
from arena.web.viewer.script import DealScript, empty_table
from arena_sdk.president import PASS, Decision, Move, Played, Rules, parse_cards
from arena_sdk.president.plays.play import likeness
from arena_sdk.wire import plain_event

Notes = Mapping[int, Sequence[Note]]
"""By bot; only those that the person who watches may read."""


class ReplayTimeline:
    def __init__(self, replay: Replay, notes: Notes | None = None) -> None:
        self._replay = replay
        self._notes = notes or {}
        self._deals: list[tuple[int, int, DealRecord | None]] = [
            (leg, number, deal)
            for leg, record in enumerate(replay.legs)
            for number, deal in enumerate(record.deals or (None,))
        ]
        if not self._deals:
            raise ArenaError("This replay holds no deal, so there is nothing to watch.")
        self._indexes = {(leg, number): index for index, (leg, number, deal) in enumerate(self._deals) if deal}
        self._faults = [fault.model_dump(mode="json") for fault in replay.faults]

    def outline(self) -> Json:
        replay = self._replay
        deals = [
            deal_outline(leg, number, deal.players, deal.finish) if deal else deal_outline(leg, number)
            for leg, number, deal in self._deals
        ]
        legs = replay.rules.players if replay.mirror else 1
        result = {"running": False, "hands_shown": True, "points": list(replay.points), "faults": self._faults}
        return match_outline(replay.rules, replay.bots, legs, replay.deals, deals) | result

    def deal(self, index: int) -> Json:
        """The deal at `index` in the outline's list."""
        if not 0 <= index < len(self._deals):
            raise NotFoundError("The match has no such deal.")
        leg, number, record = self._deals[index]
        rules = self._replay.rules
        try:
            script = self._script(leg, number, record) if record else empty_table(rules)
        except DifferenceError as error:
            raise ArenaError(
                f"Deal {number + 1} of leg {leg + 1} does not follow the rules, so it cannot be shown. "
                "`arena replay verify` says where it goes wrong."
            ) from error
        if self._faults and index == len(self._deals) - 1:
            script.fault(self._faults)
        return script.to_json() | {"shares": self._shares(leg, number) if record and self._replay.mirror else None}

    def _script(self, leg: int, number: int, record: DealRecord) -> DealScript:
        rules = self._replay.rules
        notes = {
            (bot, note.move): note.text
            for bot, notes in self._notes.items()
            for note in notes
            if note.deal == number and note.leg == leg
        }
        events = Playback(self._replay, leg, only=number).events()
        start = plain_event(next(events)[0])[1] | {"players": record.players}
        script = DealScript(rules, start, dict(enumerate(map(parse_cards, record.dealt))))
        for event, answer in events:
            extra: Json = {}
            if answer:
                move = event.move if isinstance(event, Played) else PASS
                extra = _choice(rules, answer.decision, move) | {"think_ms": record.think_ms[answer.move]}
                if note := notes.get((answer.bot, answer.move)):
                    extra["note"] = note
            script.add(*plain_event(event), **extra)
        return script

    def _shares(self, leg: int, number: int) -> list[Json]:
        """Each hand of this deal, and for each bot the index of the deal in which it held that hand."""
        legs = [(at, record.deals) for at, record in enumerate(self._replay.legs) if number < len(record.deals)]
        own = self._replay.legs[leg].deals
        shares = []
        for first_seat, bot in enumerate(own[0].players):
            holders: list[int | None] = [None] * len(self._replay.bots)
            hands = []
            for at, deals in legs:
                holder = deals[0].players[first_seat]
                holders[holder] = self._indexes[at, number]
                hands.append(Counter(deals[number].dealt[deals[number].players.index(holder)].split()))
            # Spare cards follow the dealer, so they are not part of what every bot held.
            cards = " ".join(reduce(and_, hands).elements())
            shares.append({"seat": own[number].players.index(bot), "cards": cards, "holders": holders})
        return shares


def _choice(rules: Rules, decision: Decision, move: Move) -> Json:
    """The legal moves, with `move` in place of the one that differs from it only in suits that do not matter."""
    legal = [option.text for option in decision.legal_moves]
    if move.text not in legal:
        alike = [likeness(rules, option) for option in decision.legal_moves]
        legal[alike.index(likeness(rules, move))] = move.text
    return {"legal": legal, "chosen": legal.index(move.text)} | kinds(rules, decision.legal_moves)
