"""Decisions as lines of JSON that each stand alone, for imitation learning. docs/improving.md describes a row."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from arena_sdk.answers import Reply
from arena_sdk.president import Event, Move, Observer, PresidentError, Rules, View, format_cards, parse_cards
from arena_sdk.president.errors import NewerRulesError
from arena_sdk.president.rules import changes_from_classic, ranking_of
from arena_sdk.replays.file import MALFORMED
from arena_sdk.replays.stream import RecordedDecision
from arena_sdk.wire import plain_event, read_plain_event

_LONGEST_LINE = 4 * 1024 * 1024
_DECLINE = "decline"


@dataclass(frozen=True)
class Example:
    """One row of a dataset. Its view has no clock and no `past_deals`."""

    match: str
    bot: str
    view: View
    answer: Reply
    """A move, the cards given back in an exchange, or None for an offer that was declined."""
    give: int
    place: int | None
    """The place that the seat took in this deal, 0 for President; None if a fault cut the deal short."""
    points: int | None


def read_dataset(path: str | os.PathLike[str]) -> Iterator[Example]:
    """The rows that `arena dataset` wrote, one at a time, from a plain or a gzipped file."""
    with Path(path).open("rb") as file:
        lines = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        number = 1
        try:
            while line := lines.readline(_LONGEST_LINE):
                if line.strip():
                    yield _example(json.loads(line))
                number += 1
        except NewerRulesError:
            raise
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise PresidentError(f"{path} is cut short or damaged at line {number}") from None
        except (*MALFORMED, AttributeError):
            raise PresidentError(f"line {number} of {path} is not a row that `arena dataset` wrote") from None


def row_of(decision: RecordedDecision, match: str) -> dict[str, Any]:
    """Only `place` and `points` come from beyond the view and the answer.

    The index of the move is left out, since it counts offers that other seats declined in secret.
    """
    view, answer = decision.view, decision.answer
    return {
        "match": match,
        "bot": decision.name,
        "leg": decision.leg,
        "deal": decision.deal,
        "kind": view.kind,
        "seat": view.seat,
        "hand": format_cards(view.hand),
        "table": None if view.table is None else view.table.text,
        "counts": view.counts,
        "legal_moves": [move.text for move in view.legal_moves],
        "give": decision.give,
        "answer": _DECLINE if answer is None else answer.text if isinstance(answer, Move) else format_cards(answer),
        "place": decision.place,
        "points": decision.points,
        "deals": view.deals,
        "scores": view.scores,
        "rules": _options(view.rules),
        "events": [_event_fields(event) for event in view.history],
    }


@lru_cache(maxsize=16)
def _options(rules: Rules) -> dict[str, Any]:
    return {"players": rules.players} | changes_from_classic(rules)


@lru_cache(maxsize=4096)
def _event_fields(event: Event) -> dict[str, Any]:
    kind, fields = plain_event(event)
    return {"type": kind, **fields}


@lru_cache(maxsize=16)
def _rules(options: str) -> Rules:
    return Rules.from_stored(json.loads(options))


def _example(row: Mapping[str, Any]) -> Example:
    observer = Observer(_rules(json.dumps(row["rules"])), deals=row["deals"])
    by_player = sorted(zip(row["events"][0]["players"], row["scores"], strict=True))
    observer._leg = observer._leg._replace(scores=tuple(score for _, score in by_player))
    observer.see(event for fields in row["events"] if (event := read_plain_event(fields["type"], fields)))
    view, text = observer.view(row["kind"]), row["answer"]
    hand = ranking_of(view.rules).pack(parse_cards(row["hand"]))
    if view.kind not in ("turn", "offer", "exchange") or view._hand != hand:
        raise ValueError("its events do not lead to its position")
    answer = parse_cards(text) if view.kind == "exchange" else None if text == _DECLINE else Move.parse(text)
    return Example(row["match"], row["bot"], view, answer, row["give"], row["place"], row["points"])
