"""A finished match with every card shown. A deal is played through the rules only when it is asked for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_

from arena.records.errors import ArenaError, NotFoundError
from arena.records.match import Note
from arena.records.replay import DealRecord, Replay
from arena.web.viewer.outline import Json, deal_outline, match_outline
from arena.web.viewer.script import DealScript, empty_table
from arena_sdk.president import Deal, Event, Move, Rules, parse_cards
from arena_sdk.president.tracing import parse_listed_move, takes_up_offer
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
        except ValueError as error:
            raise ArenaError(
                f"Deal {number + 1} of leg {leg + 1} does not follow the rules, so it cannot be shown. "
                "`arena replay verify` says where it goes wrong."
            ) from error
        if self._faults and index == len(self._deals) - 1:
            script.fault(self._faults)
        return script.to_json() | {"shares": self._shares(leg, number) if record and self._replay.mirror else None}

    def _script(self, leg: int, number: int, record: DealRecord) -> DealScript:
        rules = self._replay.rules
        dealt = [parse_cards(hand) for hand in record.dealt]
        places: list[int] = []
        dealer = rules.players - 1
        if number:
            last = self._replay.legs[leg].deals[number - 1]
            places = [last.finish.index(last.players.index(bot)) for bot in record.players]
            dealer = places.index(0 if rules.dealer == "president" else rules.players - 1)
        start = {"players": record.players, "dealer": dealer, "counts": list(map(len, dealt)), "places": places}
        script = DealScript(rules, start, dict(enumerate(dealt)))
        for gift in record.exchange:
            script.add("cards_given", gift.model_dump() | {"count": len(gift.cards.split())})
        if record.leader is not None:
            notes = {
                (bot, note.move): note.text
                for bot, notes in self._notes.items()
                for note in notes
                if note.deal == number and note.leg == leg
            }
            _play_out(script, rules, record, notes)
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


def _play_out(script: DealScript, rules: Rules, record: DealRecord, notes: Mapping[tuple[int, int], str]) -> None:
    events: list[Event] = []
    deal = Deal(rules, record.hands, record.leader or 0, events=events)

    def tell(**about_the_first: object) -> None:
        for event in events:
            kind, fields = plain_event(event)
            script.add(kind, fields, **about_the_first)
            about_the_first = {}
        events.clear()

    for index, listed in enumerate(record.moves):
        seat, move = parse_listed_move(listed)
        while deal.is_offer and not takes_up_offer(deal, seat, move):
            deal.decline()
        if move is None:
            deal.decline()
        tell()
        if seat != deal.to_move and move is not None:
            raise ValueError(f"it is not the turn of seat {seat}")
        if move is not None:
            choice = _choice(deal, move) | {"think_ms": record.think_ms[index]}
            if note := notes.get((record.players[seat], index)):
                choice["note"] = note
            deal.play(move)
            tell(**choice)


def _choice(deal: Deal, move: Move) -> Json:
    """The legal moves, with `move` in place of the one that differs from it only in suits that do not matter."""
    legal = list(deal.legal_moves())
    if move not in legal:
        kinds = [_kind(deal, other) for other in legal]
        kind = _kind(deal, move)
        if kind in kinds:
            legal[kinds.index(kind)] = move
        else:
            legal.insert(0, move)
    return {"legal": [option.text for option in legal], "chosen": legal.index(move)}


def _kind(deal: Deal, move: Move) -> tuple[int, ...]:
    if move.is_pass:
        return ()
    effect = deal.effect(move)
    return len(move.cards), effect.strength, effect.is_sequence, effect.wilds
