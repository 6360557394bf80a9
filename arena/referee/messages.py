"""What a bot is sent for each of the referee's questions, and what its replies mean."""

from functools import lru_cache

from arena.records.replay import Verdict
from arena.referee.seat import Answer, LegStart, Request, SeatFaultError
from arena_sdk import wire
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Move, NotationError, format_cards, parse_cards

MAX_NOTE = 1_000

_MAX_CARDS_TEXT = 1_000
_REPLIES = {"start": ("ready",), "turn": ("move",), "offer": ("move", "decline"), "exchange": ("give",)}

_event_message = lru_cache(maxsize=4096)(wire.write_event)


def start_message(leg: LegStart) -> pb.RefereeMessage:
    clock = pb.Clock(move_ms=leg.clock.move_ms, bank_ms=leg.clock.bank_ms) if leg.clock else None
    start = pb.Start(rules=wire.write_rules(leg.rules), deals=leg.deals, seed=leg.seed, clock=clock)
    return pb.RefereeMessage(id=1, bank_ms=start.clock.bank_ms, start=start)


def request_message(number: int, request: Request) -> pb.RefereeMessage:
    message = pb.RefereeMessage(id=number, events=map(_event_message, request.events), bank_ms=request.bank_ms)
    if request.kind == "exchange":
        message.exchange.count = request.give
        message.exchange.hand = format_cards(request.hand)
        return message
    choice = message.turn if request.kind == "turn" else message.offer
    choice.legal_moves.extend([move.text for move in request.legal_moves])
    choice.hand = format_cards(request.hand)
    choice.table = request.table.text if request.table else ""
    choice.counts.extend(request.counts)
    choice.seat = request.seat
    return message


def mismatch(reply: pb.BotMessage, number: int, asked: str) -> str | None:
    """Why `reply` does not answer message `number`, whose kind is `asked`."""
    if reply.id != number:
        return f"answered message {number} with another id"
    kind = reply.WhichOneof("kind")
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
