"""What `arena debug` found, in words and as JSON."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from arena.cli.display.output import say
from arena.records.replay import Fault
from arena.records.text import counted
from arena.referee.debug.rehearsal import Position, Rehearsal
from arena.referee.playback import place
from arena_sdk.president import Move, Rules
from arena_sdk.president.explanation import five_card_kind
from arena_sdk.president.plays.five_cards import FIVE

_DIFFERENCES_SHOWN = 10


def report_json(rehearsals: Sequence[Rehearsal]) -> dict[str, Any]:
    last = rehearsals[-1]
    return {
        "bot": last.bot,
        "name": last.replay.bots[last.bot],
        "legs": [rehearsal.leg for rehearsal in rehearsals],
        "questions": sum(len(rehearsal.positions) for rehearsal in rehearsals),
        "differences": [at for rehearsal in rehearsals for at in rehearsal.differences],
        "last": last.positions[-1] if last.positions else None,
        "recorded_fault": last.recorded_fault,
        "fault": last.fault,
        "reproduced": last.reproduced,
        "output": "".join(rehearsal.output for rehearsal in rehearsals),
    }


def print_report(rehearsals: Sequence[Rehearsal]) -> None:
    report, last = report_json(rehearsals), rehearsals[-1]
    legs = place(last.leg) if len(rehearsals) == 1 else counted(len(rehearsals), "leg")
    differences = report["differences"]
    changed = f"{len(differences):,} now get{'s' * (len(differences) == 1)} another answer" if differences else None
    asked = f"Asked the {counted(report['questions'], 'question')} that {report['name']} got in {legs}"
    say(f"{asked}: {changed or 'no answer has changed'}.", "bold")
    for at in [_with_kinds(last.replay.rules, at) for at in differences[:_DIFFERENCES_SHOWN]]:
        say(f"  {_where(at)}: {at.answer}, not {at.recorded} ({at.facing}; hand {at.hand})")
    if len(differences) > _DIFFERENCES_SHOWN:
        say(f"  and {len(differences) - _DIFFERENCES_SHOWN:,} more; --json lists them all")
    if report["last"]:
        _print_position(_with_kinds(last.replay.rules, report["last"]))
    if report["output"]:
        say("\n" + report["output"].rstrip("\n"))
    _print_outcome(last)


def _with_kinds(rules: Rules, at: Position) -> Position:
    """The position with each of Big Two's five-card plays followed by its kind."""

    def named(text: str | None) -> Any:
        kind = text and len(text.split()) == FIVE and five_card_kind(rules, Move.parse(text))
        return f"{text} ({kind})" if kind else text

    if at.kind == "exchange":
        return at
    moves = tuple(map(named, at.legal_moves))
    return replace(at, table=named(at.table), legal_moves=moves, recorded=named(at.recorded), answer=named(at.answer))


def _print_position(at: Position) -> None:
    say(f"\nThe last question, at {_where(at)}: seat {at.seat}, {at.facing}", "bold")
    rows = {
        "Hand": at.hand,
        "Cards held": " ".join(map(str, at.counts)),
        "Legal moves": ", ".join(at.legal_moves),
        "In the match": at.recorded or "its fault",
        "Now": f"{at.answer}, in {at.think_ms:,} ms" if at.answer else "no answer",
        "Note": at.note,
    }
    for label, text in rows.items():
        if text:
            say(f"  {label:<13} {text}")


def _print_outcome(rehearsal: Rehearsal) -> None:
    now, recorded = rehearsal.fault, rehearsal.recorded_fault
    if now and rehearsal.reproduced:
        say(f"\nThe fault is reproduced. {_told(now)}", "bold red")
    elif now:
        say(f"\nThe bot fails in a way that it did not in the match. {_told(now)}", "bold red")
    elif recorded:
        say(f"\nThe bot does not fail here. In the match it did. {_told(recorded)}", "bold green")
        say("If its code is the same, look at what only a match has: the clock, the memory limit and the sandbox.")


def _told(fault: Fault) -> str:
    return f"{fault.verdict.replace('_', ' ').capitalize()}: it {fault.detail}."


def _where(at: Position) -> str:
    return f"{place(at.leg, at.deal)}, exchange" if at.kind == "exchange" else place(at.leg, at.deal, at.move)
