"""Turns one deal's events into the steps that the viewer draws, for replays, spectators and people at a table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from arena.web.viewer.outline import Json, kinds
from arena_sdk.president import Card, Cleared, Move, Played, Rules, format_cards, parse_cards
from arena_sdk.president.explanation import five_card_kind
from arena_sdk.president.rulebook import rulebook_for
from arena_sdk.president.rules import ranking_of
from arena_sdk.president.trick import FollowedTrick


class DealScript:
    """Each step is an event, with only the parts of the table and of the seats that it changed."""

    def __init__(self, rules: Rules, start: Mapping[str, Any], hands: Mapping[int, Sequence[Card]]) -> None:
        """`start` holds the fields of `deal_started`, with bots' indexes as `players`. `hands` are those on show."""
        self.steps: list[Json] = []
        self._rules = rules
        self._start = start
        self._hands = {seat: list(hand) for seat, hand in hands.items()}
        self._trick = FollowedTrick(rulebook_for(rules), list(start["counts"]))
        self._table: Json = {"pile": [], "reversed": False, "lock": ""}
        self._seats: list[Json] = [
            {"hand": None, "count": count, "status": None, "place": None, "points": None} for count in start["counts"]
        ]
        self._sent: list[Json] = [{} for _ in range(len(self._seats) + 1)]
        for seat in hands:
            self._move_cards(seat, 0, ())
        self._emit("deal_started", {"seat": start["dealer"]})

    def add(self, kind: str, event: Mapping[str, Any], **extra: Any) -> None:
        """Follow an event, named as in the protocol. `extra` goes into its step."""
        if follow := _FOLLOWERS.get(kind):
            self._emit(kind, follow(self, event) | extra)

    def fault(self, faults: Sequence[Json]) -> None:
        for fault in faults:
            self._seats[self._start["players"].index(fault["bot"])]["status"] = "fault"
        self._emit("fault", {"faults": list(faults)})

    def to_json(self, since: int = 0) -> Json:
        return {
            "players": list(self._start["players"]),
            "dealer": self._start["dealer"],
            "places": list(self._start["places"]),
            "most_cards": max(self._start["counts"]),
            "finished": self.steps[-1]["kind"] in ("deal_ended", "fault"),
            "steps": self.steps[since:],
        }

    def _cards_given(self, event: Mapping[str, Any]) -> Json:
        text = event.get("cards", "")
        self._move_cards(event["giver"], -event["count"], parse_cards(text))
        self._move_cards(event["receiver"], event["count"], parse_cards(text))
        return {"seat": event["giver"], "receiver": event["receiver"], "count": event["count"], "cards": text}

    def _played(self, event: Mapping[str, Any]) -> Json:
        move = Move.parse(event["move"])
        self._move_cards(event["seat"], -len(move.cards), move.cards)
        self._trick.follow(Played(event["seat"], move))
        self._forget_passes(locked_out_too=False)
        marks = {"lead": not self._table["pile"], "out_of_turn": event["out_of_turn"]}
        self._table.update(pile=[*self._table["pile"], event["move"]], lock=self._trick.locked_suits)
        step = {"seat": event["seat"], "move": event["move"]} | {name: True for name in marks if marks[name]}
        if self._rules.plays == "big-two":
            self._table["top_kind"] = five_card_kind(self._rules, move)
        return step | kinds(self._rules, [move])

    def _passed(self, event: Mapping[str, Any]) -> Json:
        self._seats[event["seat"]]["status"] = "passed"
        return {"seat": event["seat"]}

    def _skipped(self, event: Mapping[str, Any]) -> Json:
        self._seats[event["seat"]]["status"] = "skipped"
        return {"seat": event["seat"]}

    def _cleared(self, event: Mapping[str, Any]) -> Json:
        self._trick.follow(Cleared(event["leader"]))
        self._table.update(pile=[], lock="")
        self._forget_passes(locked_out_too=True)
        return {"seat": event["leader"]}

    def _revolution(self, event: Mapping[str, Any]) -> Json:
        self._table["reversed"] = event["reversed"]
        return {}

    def _went_out(self, event: Mapping[str, Any]) -> Json:
        self._seats[event["seat"]]["place"] = event["place"]
        return {"seat": event["seat"], "place": event["place"]}

    def _deal_ended(self, event: Mapping[str, Any]) -> Json:
        self._table.update(reversed=False, lock="")
        for place, seat in enumerate(event["finish"]):
            self._seats[seat].update(status=None, place=place, points=event["points"][seat])
        return {"seat": event["finish"][0]}

    def _forget_passes(self, *, locked_out_too: bool) -> None:
        for seat in self._seats:
            if locked_out_too or not (self._rules.pass_locks and seat["status"] == "passed"):
                seat["status"] = None

    def _move_cards(self, seat: int, change: int, cards: Sequence[Card]) -> None:
        self._seats[seat]["count"] += change
        if (hand := self._hands.get(seat)) is None:
            return
        if change < 0:
            for card in cards:
                hand.remove(card)
        else:
            hand[:] = ranking_of(self._rules).worst_first([*hand, *cards])
        self._seats[seat]["hand"] = format_cards(hand)

    def _emit(self, kind: str, step: Json) -> None:
        table, *seats = map(_changes, [self._table, *self._seats], self._sent)
        changed = {"table": table, "seats": {str(seat): changes for seat, changes in enumerate(seats) if changes}}
        self.steps.append({"kind": kind, **step} | {name: part for name, part in changed.items() if part})


def _changes(now: Json, sent: Json) -> Json:
    if now == sent:
        return {}
    changes = {name: value for name, value in now.items() if name not in sent or sent[name] != value}
    sent.update(changes)
    return changes


_FOLLOWERS: dict[str, Callable[[DealScript, Mapping[str, Any]], Json]] = {
    "cards_given": DealScript._cards_given,
    "played": DealScript._played,
    "passed": DealScript._passed,
    "skipped": DealScript._skipped,
    "cleared": DealScript._cleared,
    "revolution": DealScript._revolution,
    "went_out": DealScript._went_out,
    "deal_ended": DealScript._deal_ended,
}


def empty_table(rules: Rules) -> DealScript:
    """Somewhere to show a fault that came before any card was dealt."""
    start = {"players": range(rules.players), "dealer": None, "counts": [0] * rules.players, "places": ()}
    return DealScript(rules, start, {})
