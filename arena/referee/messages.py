"""What a bot is sent for each of the referee's questions, and what its replies mean."""

from collections.abc import Sequence
from functools import cache, lru_cache

from arena.records.replay import Verdict
from arena.referee.seat import Answer, LegStart, Request, SeatFaultError
from arena_sdk import wire
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Cleared, Event, Move, NotationError, Passed, Played, format_cards, parse_cards

MAX_NOTE = 1_000

_MAX_CARDS_TEXT = 1_000
_REPLIES = {
    "start": ("ready",),
    "end": ("ready",),
    "turn": ("move",),
    "offer": ("move", "decline"),
    "exchange": ("give",),
}


def start_message(leg: LegStart, *, cpu: bool = False) -> bytes:
    clock = pb.Clock(move_ms=leg.clock.move_ms, bank_ms=leg.clock.bank_ms, cpu=cpu) if leg.clock else None
    start = pb.Start(rules=wire.write_rules(leg.rules), deals=leg.deals, seed=leg.seed, clock=clock)
    return pb.RefereeMessage(id=1, bank_ms=start.clock.bank_ms, start=start).SerializeToString()


def request_message(number: int, request: Request) -> bytes:
    message = pb.RefereeMessage(id=number, bank_ms=request.bank_ms)
    if request.kind == "exchange":
        message.exchange.count = request.give
        message.exchange.hand = format_cards(request.hand)
    else:
        choice = message.turn if request.kind == "turn" else message.offer
        choice.legal_moves.extend([move.text for move in request.legal_moves])
        choice.hand = format_cards(request.hand)
        if request.table:
            choice.table = request.table.text
        choice.counts.extend(request.counts)
        choice.seat = request.seat
    # Protobuf messages that are joined end to end read as one, so an event need be encoded only once.
    return message.SerializeToString() + b"".join(map(_with_event, request.events))


def end_message(number: int, events: Sequence[Event], bank_ms: int) -> bytes:
    message = pb.RefereeMessage(id=number, bank_ms=bank_ms, end=pb.End())
    return message.SerializeToString() + b"".join(map(_with_event, events))


def _with_event(event: Event) -> bytes:
    if type(event) is Passed:
        return _with_seat(Passed, event.seat)
    if type(event) is Played:
        return _with_play(event.seat, event.move.text, event.out_of_turn)
    if type(event) is Cleared:
        return _with_seat(Cleared, event.leader)
    return _encoded(event)


@cache
def _with_seat(kind: type[Passed | Cleared], seat: int) -> bytes:
    return _encoded(kind(seat))


@lru_cache(maxsize=4096)
def _with_play(seat: int, move: str, out_of_turn: bool) -> bytes:
    # Not through the cache of events, to which `3C 3D` and `3D 3C` are one move. The rules decide the cards' order.
    return _encoded.__wrapped__(Played(seat, Move.parse(move), out_of_turn))


@lru_cache(maxsize=256)
def _encoded(event: Event) -> bytes:
    return pb.RefereeMessage(events=[wire.write_event(event)]).SerializeToString()


def mismatch(reply: pb.BotMessage, number: int, asked: str) -> str | None:
    """Why `reply` does not answer message `number`, whose kind is `asked`."""
    kind = reply.WhichOneof("kind")
    if asked == "hello":
        if kind != "hello":
            return "did not begin with `hello`"
        return None if reply.hello.protocol == wire.PROTOCOL else f"did not ask for protocol {wire.PROTOCOL}"
    if reply.id != number:
        return f"answered message {number} with another id"
    if kind not in _REPLIES[asked]:
        return f"answered `{asked}` with {f'`{kind}`' if kind else 'nothing'}, not `{'` or `'.join(_REPLIES[asked])}`"
    return None


def read_answer(reply: pb.BotMessage, think_ms: int = 0) -> Answer:
    kind = reply.WhichOneof("kind")
    if kind == "decline":
        return Answer(None, think_ms)
    text = reply.move if kind == "move" else reply.give
    try:
        if len(text) > _MAX_CARDS_TEXT:
            raise NotationError(f"{len(text):,} characters are too many for any cards")
        return Answer(Move.parse(text) if kind == "move" else parse_cards(text), think_ms, reply.note[:MAX_NOTE])
    except NotationError as error:
        # The error quotes the bot, so it is for the owner alone.
        detail = "answered with text that is not card notation"
        raise SeatFaultError(Verdict.ILLEGAL_MOVE, detail, private=str(error)) from None
