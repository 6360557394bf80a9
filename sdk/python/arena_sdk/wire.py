"""Turns the game's own types into the protocol's messages, and back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from google.protobuf.unknown_fields import UnknownFieldSet

from arena_sdk import president as game
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Event, Move, Rules, format_cards, parse_cards
from arena_sdk.president.rules import changes_from_classic

PROTOCOL = 1

_EVENT_TYPES: dict[str, type[Event]] = {
    "deal_started": game.DealStarted,
    "cards_given": game.CardsGiven,
    "play_started": game.PlayStarted,
    "played": game.Played,
    "passed": game.Passed,
    "skipped": game.Skipped,
    "cleared": game.Cleared,
    "revolution": game.Revolution,
    "went_out": game.WentOut,
    "deal_ended": game.DealEnded,
}
_KINDS = {event_type: kind for kind, event_type in _EVENT_TYPES.items()}
_FIELDS = {kind: [field.name for field in fields(event_type)] for kind, event_type in _EVENT_TYPES.items()}

_LISTS = ("players", "counts", "places", "finish", "points")
_WRITERS: dict[str, Callable[[Any], Any]] = {"hand": format_cards, "cards": format_cards, "move": str}
_WRITERS |= dict.fromkeys(_LISTS, list)
_READERS: dict[str, Callable[[Any], Any]] = {"hand": parse_cards, "cards": parse_cards, "move": Move.parse}
_READERS |= dict.fromkeys(_LISTS, tuple)


def plain_event(event: Event) -> tuple[str, dict[str, Any]]:
    """The event's name in the protocol, and its fields as JSON values."""
    kind = _KINDS[type(event)]
    return kind, _converted(event, kind, _WRITERS)


def read_plain_event(kind: str, values: Mapping[str, Any]) -> Event | None:
    """The reverse of `plain_event`. None for a kind that is newer than this SDK."""
    if kind not in _EVENT_TYPES:
        return None
    return _EVENT_TYPES[kind](**_converted(SimpleNamespace(**values), kind, _READERS))


def write_event(event: Event) -> pb.Event:
    kind, values = plain_event(event)
    wrapped: dict[str, Any] = {kind: values}
    return pb.Event(**wrapped)


def read_events(messages: Iterable[pb.Event]) -> list[Event]:
    """Kinds of event that are newer than this SDK are left out."""
    return [event for message in messages if (event := _read_event(message.SerializeToString()))]


@lru_cache(maxsize=2048)
def _read_event(data: bytes) -> Event | None:
    # Most events come again and again, and finding one by its bytes is several times quicker than reading it.
    message = pb.Event.FromString(data)
    kind = message.WhichOneof("kind")
    return None if kind is None else _EVENT_TYPES[kind](**_converted(getattr(message, kind), kind, _READERS))


def _converted(source: object, kind: str, converters: dict[str, Callable[[Any], Any]]) -> dict[str, Any]:
    values = {name: getattr(source, name) for name in _FIELDS[kind]}
    return {name: converters[name](value) if name in converters else value for name, value in values.items()}


def write_rules(rules: Rules) -> pb.Rules:
    """The protocol leaves out an `optional` field that is at its default."""
    changed, fields = changes_from_classic(rules), pb.Rules.DESCRIPTOR.fields_by_name
    return pb.Rules(
        **{name: value for name, value in rules.to_dict().items() if name in changed or not fields[name].has_presence}
    )


def read_rules(message: pb.Rules) -> Rules:
    """An option that the message leaves out is at its default. Those from a later release are left out too."""
    fields = [field for field in pb.Rules.DESCRIPTOR.fields if not field.has_presence or _is_given(message, field.name)]
    options = {field.name: getattr(message, field.name) for field in fields}
    return Rules.from_stored(options | {"exchange": list(message.exchange)})


def has_later_rules(message: pb.Rules) -> bool:
    """Whether the message switches on a rule that is newer than this SDK."""
    unknown = UnknownFieldSet(message)
    return any(unknown[index].data for index in range(len(unknown)))


def _is_given(message: Any, name: str) -> bool:
    return bool(message.HasField(name))
