"""Plays the competition server's part: tells one client every turn of a leg, and turns its tables into answers.

The referee asks only where there is a choice, and tells the rest afterwards as events. The client expects each turn
as it happens, so those events are acted out for it, its own forced turns included.
"""

from collections.abc import Sequence

from arena_sdk import president as game
from arena_sdk import wire
from arena_sdk.bridge.failures import fail, tell
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import PASS, PRESETS, Card, Event, IllegalMoveError, Move, Observer, format_cards
from arena_sdk.president.rules import differences
from arena_sdk.president.validation import setting
from arena_sdk.president.view import NOTE_LIMIT
from arena_sdk.uecda import tables
from arena_sdk.uecda.connection import Connection

_RULES = PRESETS["uecda"]
_SEATS = range(_RULES.players)
_ACCEPTED, _REFUSED = 9, 8
_GO_ON, _GAME_OVER = 0, 1
_NOBODY = 6
"""The mover in a deal table."""


class CompetitionServer:
    """The client is always player 0, and the others are numbered clockwise from it."""

    def __init__(self, client: Connection) -> None:
        self._client = client
        self._observer = Observer(_RULES)
        self._notes: list[str] = []
        self._is_dealt = False
        self._is_answered = False
        """Whether the client has already been asked about the next move of its own."""
        self._owes_field: int | None = None
        """The seat whose move has yet to be shown, as a revolution or the deal's end may still follow it."""

    def answer(self, message: pb.RefereeMessage) -> pb.BotMessage:
        kind = message.WhichOneof("kind")
        if kind == "start":
            _require_the_competitions_rules(message.start.rules)
            self._client.open()
            # Some clients load their files only now, which is best done on the time for starting.
            self._client.send(0)
            return pb.BotMessage(ready=pb.Ready())
        events = wire.read_events(message.events)
        self._observer.see(events)
        for event in events:
            self._act_out(event)
        self._show_field(_GO_ON)
        if kind == "exchange":
            return pb.BotMessage(give=format_cards(self._gift(message.exchange.count)))
        move = self._choice()
        note, self._notes = "\n".join(self._notes)[-NOTE_LIMIT:], []
        return pb.BotMessage(move=move.text, note=note)

    def _act_out(self, event: Event) -> None:
        match event:
            case game.DealStarted():
                self._begin(event)
            case game.CardsGiven(giver, receiver, count, cards):
                self._move_cards(giver, -count, cards)
                self._move_cards(receiver, count, cards)
            case game.PlayStarted() if not self._is_dealt:
                self._send_deal(self._start.hand, 0)
            case game.Played(seat, move):
                self._take_turn(seat, move)
            case game.Passed(seat):
                self._take_turn(seat, PASS)
            case game.Revolution(reversed):
                self._reversed = reversed
            case game.Cleared():
                self._show_field(_GO_ON)
                self._top, self._locked = PASS, False
            case game.DealEnded():
                self._show_field(_GAME_OVER)

    def _begin(self, start: game.DealStarted) -> None:
        self._start, self._seat = start, start.seat or 0
        self._hand, self._counts = set(start.hand), list(start.counts)
        self._top = PASS
        self._is_dealt = self._reversed = self._locked = False

    def _move_cards(self, seat: int, change: int, cards: Sequence[Card]) -> None:
        self._counts[seat] += change
        if seat == self._seat:
            self._hand ^= set(cards)

    def _take_turn(self, seat: int, move: Move) -> None:
        self._show_field(_GO_ON)
        if seat != self._seat:
            self._send_turn(seat)
        elif self._is_answered:
            self._is_answered = False
        else:
            self._send_turn(seat)
            self._judge(self._client.receive(), move, f"{move} was its only legal move")
        if move.cards:
            self._move_cards(seat, -len(move.cards), move.cards)
            # Unlike our rules, the flag goes down for a lone joker. Only the 3S can follow that, lock or no lock.
            self._locked = bool(_suits(move)) and (self._locked or _suits(move) == _suits(self._top))
            self._top = move
        self._owes_field = seat

    def _choice(self) -> Move:
        """The client's move; failing that the same cards read in another way, a pass, or the weakest lead."""
        self._send_turn(self._seat)
        sent, view = self._client.receive(), self._observer.view()
        asked, reason = tables.read_move(sent), ""
        move = view.legal_moves[0] if view.table is None else PASS
        if asked == PASS and view.table is None:
            reason = "the leader may not pass"
        for attempt in (asked, Move(asked.cards)) if asked and asked.cards else ():
            try:
                move = view.effect(attempt).move
                break
            except IllegalMoveError as error:
                reason = reason or str(error)
        self._judge(sent, move, reason)
        self._is_answered = True
        return move

    def _judge(self, sent: tables.Table, move: Move, reason: str) -> None:
        """Tell the client whether its cards were played, and its owner if `move` is not what it meant."""
        asked = tables.read_move(sent)
        same_cards = asked is not None and sorted(asked.cards) == sorted(move.cards)
        self._client.send(_ACCEPTED if same_cards and move.cards else _REFUSED)
        if asked is None:
            self._note(f"The client sent a table that is not cards. The bridge played {move}.")
        elif tables.is_beyond_the_order(sent):
            self._note(f"The client sent {asked} with the joker beyond the 3 or the 2. The bridge played {move}.")
        elif not same_cards or (any(asked.stands_for) and asked != move):
            self._note(f"The client sent {asked}, but {reason}. The bridge played {move}.")

    def _gift(self, count: int) -> Sequence[Card]:
        hand = self._observer.view("exchange").hand
        self._send_deal(hand, count)
        gift = tables.read_move(self._client.receive())
        if gift and len(gift.cards) == len(self._hand.intersection(gift.cards)) == count:
            return gift.cards
        self._note(
            f"The client had to give back {count} of its cards, and sent {format_cards(gift.cards) if gift else ''!r}. "
            f"As in the competition, the bridge gave its best: {format_cards(hand[-count:])}."
        )
        return hand[-count:]

    def _note(self, text: str) -> None:
        """For the log, and for the viewer with the next move that the referee asks for."""
        tell(f"deal {self._start.number + 1}: {text}")
        self._notes.append(text)

    def _send_deal(self, hand: Sequence[Card], give: int) -> None:
        self._is_dealt = True
        self._send(tables.hand_rows(hand), [1, give, 0, _NOBODY], self._start.counts)

    def _send_turn(self, seat: int) -> None:
        self._send(tables.hand_rows(self._hand), self._flags(seat, seat == self._seat), self._counts)

    def _show_field(self, then: int) -> None:
        if self._owes_field is not None:
            self._send(tables.play_rows(self._top, self._reversed), self._flags(self._owes_field, False), self._counts)
            self._client.send(then)
            self._owes_field = None

    def _flags(self, mover: int, is_asked: bool) -> list[int]:
        return [0, 0, is_asked, self._player(mover), self._top.is_pass, 0, self._reversed, self._locked]

    def _send(self, rows: Sequence[int], flags: Sequence[int], counts: Sequence[int]) -> None:
        seats, places = sorted(_SEATS, key=self._player), self._start.places or [0] * len(_SEATS)
        players = [*(counts[seat] for seat in seats), *(places[seat] for seat in seats), *map(self._player, _SEATS)]
        self._client.send(*tables.table(rows, flags, players))

    def _player(self, seat: int) -> int:
        return (seat - self._seat) % len(_SEATS)


def _suits(move: Move) -> set[str]:
    return {card.suit or meaning[1:] for card, meaning in zip(move.cards, move.stands_for, strict=True)} - {""}


def _require_the_competitions_rules(message: pb.Rules) -> None:
    changes = [setting(*change) for change in differences(wire.read_rules(message), _RULES).items()]
    if wire.has_later_rules(message):
        changes.append("a rule that is newer than this bridge")
    if changes:
        fail(f"a UECda client can play only the preset uecda (--rules uecda), and this match has {', '.join(changes)}.")
