"""The protocol's messages as JSON lines."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from json.encoder import encode_basestring_ascii as _quoted
from typing import Any

from google.protobuf.message import Message

from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.parameters import Parameter

_NOTE_CHARACTERS = 1_000
_ANSWERS = {
    "start": ("ready",),
    "end": ("ready",),
    "turn": ("move",),
    "offer": ("move", "decline"),
    "exchange": ("give",),
}
_EXAMPLES = {
    "ready": '{"ready": true}',
    "move": '{"move": "3S 3H"}',
    "decline": '{"decline": true}',
    "give": '{"give": "3S"}',
}
_FLAGS = ("ready", "decline")
_PARAMETER = '"parameters": {"caution": {"default": 0.5, "low": 0, "high": 2}}'
# Nearly every answer is this, which needs no more checks.
_BARE_MOVE = re.compile(r'\{"move": ?"([\w =]*)"\}', re.ASCII)
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def kind_of(request: pb.RefereeMessage) -> str:
    return request.WhichOneof("kind") or "unknown"


def expected_answer(request: pb.RefereeMessage) -> str:
    return " or ".join(_EXAMPLES[key] for key in _ANSWERS[kind_of(request)])


def request_line(request: pb.RefereeMessage, parameters: Mapping[str, float] | None = None) -> bytes:
    """`parameters` are the values that were set, which go with `start`."""
    kind = kind_of(request)
    if kind in ("turn", "offer"):
        return _choice_line(kind, request)
    fields = _plain(request)
    if kind == "start":
        fields["parameters"] = dict(parameters or {})
    return _encode(fields).encode() + b"\n"


def _choice_line(kind: str, request: pb.RefereeMessage) -> bytes:
    """What `_plain` would give, several times sooner, as nearly every message is one of these."""
    choice: pb.Choice = getattr(request, kind)
    moves, counts = ",".join(map(_quoted, choice.legal_moves[:])), ",".join(map(str, choice.counts[:]))
    events = ",".join([_event_text(event.SerializeToString()) for event in request.events[:]])
    return (
        f'{{"type":"{kind}","legal_moves":[{moves}],"hand":{_quoted(choice.hand)},"table":{_quoted(choice.table)},'
        f'"counts":[{counts}],"seat":{choice.seat},"id":{request.id},"events":[{events}],"bank_ms":{request.bank_ms}}}\n'
    ).encode()


@lru_cache(maxsize=2048)
def _event_text(data: bytes) -> str:
    # Most events come again and again.
    return _encode(_plain(pb.Event.FromString(data)))


def _plain(value: Any) -> Any:
    """Every field is written, zeros too, but an optional one only if it is set. A `oneof` becomes `type`."""
    if not isinstance(value, Message):
        return value
    fields: dict[str, Any] = {}
    if "kind" in value.DESCRIPTOR.oneofs_by_name:
        kind = value.WhichOneof("kind")
        fields = {"type": kind, **_plain(getattr(value, kind))} if kind else {"type": "unknown"}
    for field in value.DESCRIPTOR.fields:
        if field.containing_oneof and (field.containing_oneof.name == "kind" or not value.HasField(field.name)):
            continue
        item = getattr(value, field.name)
        if field.is_repeated:
            fields[field.name] = list(map(_plain, item)) if field.message_type else item[:]
        else:
            fields[field.name] = None if field.message_type and not value.HasField(field.name) else _plain(item)
    return fields


def asks_the_time(line: str) -> bool:
    """Raises `ValueError` if the line is not JSON."""
    return "time_left" in line and _load(line) == {"time_left": True}


def time_line(left_ms: float | None) -> bytes:
    return b'{"type":"time","time_left_ms":%b}\n' % (b"null" if left_ms is None else b"%d" % max(0, left_ms))


def read_answer(line: str, request: pb.RefereeMessage) -> pb.BotMessage:
    """Raises `ValueError`, which says what is wrong with the line."""
    if (bare := _BARE_MOVE.fullmatch(line)) and kind_of(request) in ("turn", "offer"):
        return pb.BotMessage(move=bare[1])
    fields = _load(line)
    if (echoed := fields.pop("id", request.id)) != request.id:
        raise ValueError(f"its id is {json.dumps(echoed)}, not {request.id}: write one answer for each message")
    note, wants_end = fields.pop("note", None), kind_of(request) == "start" and fields.pop("wants_end", None) is True
    if kind_of(request) == "start":
        fields.pop("parameters", None)
    answer = pb.BotMessage(note="" if note is None else _text("note", note)[:_NOTE_CHARACTERS])
    # A struct with optional members is often written with the unused ones as null or false.
    given = {key: value for key, value in fields.items() if value is not None and value is not False}
    if len(given) != 1 or not given.keys() <= set(_ANSWERS[kind_of(request)]):
        raise ValueError("it has " + (", ".join(map(json.dumps, given)) or "no answer in it"))
    [(key, value)] = given.items()
    if key not in _FLAGS:
        setattr(answer, key, _text(key, value))
    elif value is True:
        getattr(answer, key).SetInParent()
    else:
        raise ValueError(f'"{key}" must be true')
    if wants_end:
        answer.ready.wants_end = True
    return answer


def read_parameters(line: str) -> dict[str, Parameter[Any]]:
    """Those that an answer to `start` declares. Raises `ValueError`, which says what is wrong with them."""
    declared, parameters = _load(line).get("parameters") or {}, {}
    if not (isinstance(declared, dict) and all(isinstance(each, dict) for each in declared.values())):
        raise ValueError(f"parameters are declared as in {_PARAMETER}")
    for name, each in declared.items():
        if not re.fullmatch(r"\w+", name, re.ASCII):
            raise ValueError(f"a parameter's name is made of letters, digits and _, not {json.dumps(name)}")
        numbers = [each.get(key) for key in ("default", "low", "high")]
        kind: Any = int if each.get("whole") else float
        try:
            if (converted := list(map(kind, numbers))) != numbers:
                raise ValueError
            parameters[name] = Parameter(*converted)
        except (TypeError, ValueError, OverflowError):
            wanted = f'three {"whole " * (kind is int)}numbers, with "default" from "low" to "high"'
            raise ValueError(f"the parameter {name} needs {wanted}") from None
    return parameters


def _load(line: str) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON on one line ({error.msg}, at character {error.pos + 1})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return fields


def _text(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f'"{key}" must be a string')
    # JSON can spell half of a surrogate pair, which protobuf refuses.
    return value.encode("utf-8", "replace").decode()
