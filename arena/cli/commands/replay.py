"""`arena replay`: show, watch, verify and export."""

import json
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.display.output import JsonFlag, print_json, say, tell
from arena.cli.display.replay_text import print_deal, print_summary
from arena.cli.replay_source import load_replay
from arena.records import replay_export, replay_file
from arena.records.errors import ArenaError
from arena.records.replay import Replay
from arena.records.text import counted
from arena.referee.verify import verify as first_difference

app = typer.Typer(help="Show, watch, verify and export replays.")

ReplayArgument = Annotated[str, typer.Argument(metavar="FILE|MATCH_ID", help="A replay file, or a match's id.")]


def chosen_index(what: str, number: int, count: int) -> int:
    """The index of the leg or deal that a person has numbered from 1."""
    if not 1 <= number <= count:
        raise ArenaError(f"There is no {what} {number}: the replay has {counted(count, what)} to choose from.")
    return number - 1


def bot_index(replay: Replay, name: str) -> int:
    """The bot of this name, or at this position in the replay's list."""
    named = [bot for bot, known in enumerate(replay.bots) if known == name]
    numbered = [bot for bot in range(len(replay.bots)) if str(bot + 1) == name]
    if len(named or numbered) != 1:
        listed = ", ".join(f"{bot + 1} ({known})" for bot, known in enumerate(replay.bots))
        raise ArenaError(f"{name!r} is not one bot of this match. Give a name or a number: {listed}.")
    return (named or numbered)[0]


@app.command()
def show(
    source: ReplayArgument,
    leg: Annotated[int | None, typer.Option(min=1, help="The leg, from 1.")] = None,
    deal: Annotated[int | None, typer.Option(min=1, help="The deal in that leg, from 1.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every deal of the match, or of --leg.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print the result and one deal, move by move: by default the deal of the fault, or else the first."""
    replay, notes = (loaded := load_replay(source)).replay, loaded.notes
    shown = _deals_to_show(replay, leg, deal, everything)
    if as_json:
        exported = replay_export.export(replay)
        legs = exported.pop("legs")
        exported["shown"] = [{"leg": at, "deal": number} | legs[at]["deals"][number] for at, number in shown]
        exported["notes"] = [
            {"bot": bot} | note.model_dump() for bot in notes for note in notes[bot] if (note.leg, note.deal) in shown
        ]
        print_json(exported)
        return
    print_summary(replay)
    for at, number in shown:
        print_deal(replay, at, number, [note for own in notes.values() for note in own])
    if len(shown) < sum(len(played.deals) for played in replay.legs) and not (leg or deal or everything):
        say("\nFor other deals, add --leg N and --deal N, or --all.", "dim")


def _deals_to_show(replay: Replay, leg: int | None, deal: int | None, everything: bool) -> list[tuple[int, int]]:
    played = [(at, number) for at, record in enumerate(replay.legs) for number in range(len(record.deals))]
    if everything and deal:
        raise ArenaError("Give either --deal or --all.")
    if not (leg or deal):
        return played if everything else played[-1:] if replay.faults and replay.legs[-1].deals else played[:1]
    at = chosen_index("leg", leg or 1, len(replay.legs))
    if everything:
        return [pair for pair in played if pair[0] == at]
    return [(at, chosen_index("deal", deal or 1, len(replay.legs[at].deals)))]


@app.command()
def watch(
    source: ReplayArgument,
    port: Annotated[int, typer.Option(help="A port on this machine; 0 takes any that is free.")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
) -> None:
    """Watch the match in your browser."""
    from arena.web.viewer.local import watch as serve

    def ready(url: str) -> None:
        say(f"Watch it at {url} (Ctrl-C stops).")
        if not no_open:
            webbrowser.open(url)

    loaded = load_replay(source)
    serve(loaded.replay, loaded.notes, port=port, ready=ready)


@app.command()
def verify(source: ReplayArgument, as_json: JsonFlag = False) -> None:
    """Play the match again through the rules. If anything differs, name the first difference and exit with 1."""
    replay = load_replay(source).replay
    difference = first_difference(replay)
    deals = [deal for leg in replay.legs for deal in leg.deals]
    moves = sum(len(deal.moves) for deal in deals)
    if as_json:
        print_json({"ok": difference is None, "difference": difference, "deals": len(deals), "moves": moves})
    elif difference is None:
        say(f"The replay follows the rules: {counted(len(deals), 'deal')}, {counted(moves, 'move')}.", "green")
    if difference is not None:
        raise ArenaError(f"The replay does not verify. {difference}")


@app.command()
def export(
    source: ReplayArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, which is the default.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page that plays it offline.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write JSON to a file.")] = None,
    copy: Annotated[Path | None, typer.Option("--replay", metavar="FILE", help="Write a replay file.")] = None,
) -> None:
    """Give the whole match as JSON, as one HTML page or as a replay file. None holds a bot's output or notes."""
    replay = load_replay(source).replay
    if html:
        from arena.web.viewer.export import export_html

        _write(html, export_html(replay).encode(), source)
    if output:
        _write(output, json.dumps(replay_export.export(replay), indent=2).encode() + b"\n", source)
    if copy:
        _write(copy, replay_file.encode(replay), source)
    if as_json or not (html or output or copy):
        print_json(replay_export.export(replay))


def _write(path: Path, content: bytes, source: str) -> None:
    if path.exists() and Path(source).exists() and path.samefile(source):
        raise ArenaError(f"{path} is the replay itself. Choose another file.")
    path.write_bytes(content)
    tell(f"Wrote {path}.")
