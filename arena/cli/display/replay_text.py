"""A replay in words, for a terminal."""

from collections.abc import Sequence

from arena.cli.display.output import print_table, say
from arena.records.match import Note
from arena.records.replay import Fault, Replay
from arena.records.text import counted
from arena.referee.playback import DifferenceError, Playback, place
from arena_sdk import president as game
from arena_sdk.president import PRESETS, Rules, title
from arena_sdk.president.explanation import five_card_kind
from arena_sdk.president.rules import differences


def print_summary(replay: Replay) -> None:
    legs = len(replay.bots) if replay.mirror else 1
    clock = f"{replay.limits.move_ms:,} ms a move and {replay.limits.bank_ms:,} ms in the bank, in {replay.clock} time"
    say(f"{_rules_name(replay.rules)}; {counted(legs, 'leg')} of {counted(replay.deals, 'deal')}; {clock}", "bold")
    faulted = {fault.bot for fault in replay.faults}
    order = sorted(range(len(replay.bots)), key=lambda bot: (bot in faulted, -replay.points[bot]))
    rows = [(replay.bots[bot], replay.points[bot], (replay.digests[bot] or "")[:12]) for bot in order]
    print_table(["Bot", ">Points", "Version"], rows)
    for fault in replay.faults:
        say(f"In {place(fault.leg)}, {_told(replay, fault)}", "red")


def print_deal(replay: Replay, leg: int, number: int, notes: Sequence[Note]) -> None:
    deal = replay.legs[leg].deals[number]
    names = [replay.bots[bot] for bot in deal.players]
    width = max(map(len, names))
    say(f"\n{place(leg, number).capitalize()}", "bold")
    lines = [f"  Seat {seat}  {name:<{width}}  {deal.dealt[seat]}" for seat, name in enumerate(names)]
    lines += [f"  {names[gift.giver]} gives {gift.cards} to {names[gift.receiver]}" for gift in deal.exchange]
    remarks = {note.move: note.text for note in notes if (note.leg, note.deal) == (leg, number)}
    lines.append("")
    for index, (text, effects) in enumerate(zip(deal.moves, _effects(replay, leg, number, names), strict=True)):
        time = f"{deal.think_ms[index]:,} ms" if deal.think_ms[index] else ""
        move = f"{index + 1:>5}  {names[int(text[0])]:<{width}}  {text[3:]:<14} {time:>8}  {'; '.join(effects)}"
        lines.append(move.rstrip())
        lines += [f"{'':>7}| {line}" for line in remarks.get(index, "").splitlines()]
    say("\n".join(lines))
    if deal.finish:
        places = [f"{title(at, len(names))} {names[seat]}" for at, seat in enumerate(deal.finish)]
        say(f"\n  {', '.join(places)}")
    else:
        for fault in replay.faults:
            say(f"{len(deal.moves) + 1:>5}  {_told(replay, fault)}", "red")


def _effects(replay: Replay, leg: int, number: int, names: Sequence[str]) -> list[list[str]]:
    """What each move brought about. Past an illegal move nothing is known, and `verify` says why."""
    effects: list[list[str]] = [[] for _ in replay.legs[leg].deals[number].moves]
    cause = -1
    try:
        for event, answer in Playback(replay, leg, only=number).events():
            # A skip or a clear that waited for offers to be declined belongs to the play before them.
            cause = answer.move if answer else cause
            if words := _in_words(replay.rules, event, names):
                effects[cause].append(words)
    except DifferenceError:
        if cause + 1 < len(effects):
            effects[cause + 1] = ["not legal by these rules"]
    return effects


def _in_words(rules: Rules, event: game.Event, names: Sequence[str]) -> str | None:
    match event:
        case game.Played(out_of_turn=True):
            return "out of turn"
        case game.Played(_, move):
            return five_card_kind(rules, move)
        case game.Skipped(seat):
            return f"{names[seat]} is skipped"
        case game.Revolution(reversed):
            return "revolution" if reversed else "the revolution ends"
        case game.WentOut(_, at):
            return f"out as {title(at, len(names))}"
        case game.Cleared():
            return "the trick clears"
    return None


def _told(replay: Replay, fault: Fault) -> str:
    return f"{replay.bots[fault.bot]} {fault.detail} ({fault.verdict.replace('_', ' ')})."


def _rules_name(rules: Rules) -> str:
    """The nearest preset, and how these rules differ from it."""
    changes = {
        name: [f"{key} = {value}".lower() for key, value in differences(rules, preset).items()]
        for name, preset in PRESETS.items()
    }
    nearest = min(changes, key=lambda name: len(changes[name]))
    return f"{nearest} rules" + (f" with {', '.join(changes[nearest])}" if changes[nearest] else "")
