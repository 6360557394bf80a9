"""`arena matches`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from arena.cli.display.output import JsonFlag, print_json, print_table, say, tell
from arena.cli.reading import latest_matches, replays_of
from arena.records.errors import ArenaError
from arena.records.review import REVIEWED_TOGETHER
from arena.records.text import counted
from arena.service.views import MatchFilter, MatchView

_ROWS_IN_A_TABLE = 30


def matches(
    ladder: Annotated[str | None, typer.Option(metavar="NAME", help="List only this ladder's matches.")] = None,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="List only this bot's matches.")] = None,
    purpose: Annotated[
        Literal["ladder", "tournament", "challenge", "validation"] | None,
        typer.Option(help="List only this kind of match. Validation matches are otherwise left out."),
    ] = None,
    faults: Annotated[bool, typer.Option("--faults", help="List only matches that ended in a fault.")] = False,
    opponent: Annotated[str | None, typer.Option(metavar="NAME", help="Only where the bot met this one.")] = None,
    version: Annotated[int | None, typer.Option(min=1, help="Only this version of the bot.")] = None,
    lost: Annotated[
        bool, typer.Option("--lost", help="Only where the bot faulted, or was behind the opponent or else below par.")
    ] = False,
    last: Annotated[
        int | None,
        typer.Option(min=1, help=f"List only the latest N. By default, {_ROWS_IN_A_TABLE}, or all with --json."),
    ] = None,
    download: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Save the listed matches' replays.")] = None,
    review: Annotated[
        bool,
        typer.Option("--review", help=f"Review the bot's play in them: by default, the latest {REVIEWED_TOGETHER}."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """List finished matches, oldest first."""
    if bot is None and (opponent or version or lost or review):
        raise ArenaError("--opponent, --version, --lost and --review need --bot, to say whose matches they are about.")
    chosen = MatchFilter(
        ladder=ladder, bot=bot, purpose=purpose, faulted=faults, opponent=opponent, version=version, lost=lost
    )
    rows = last or (REVIEWED_TOGETHER if review else None if as_json else _ROWS_IN_A_TABLE)
    fitting = latest_matches(chosen, rows and rows + 1)
    found = fitting[-rows:] if rows else fitting
    if as_json and not review:
        print_json(found)
    elif found and not as_json:
        print_table([">Match", "Finished", "In", "Result"], map(_cells, found))
        if len(fitting) > len(found):
            say(f"These are the latest {rows}. For more, use --last.", "dim")
    elif not as_json:
        say("No finished match fits." if chosen != MatchFilter() else "No match has finished yet.")
    if download and found:
        tell(f"Saved {counted(len(_saved(found, download.expanduser())), 'replay')} in {download}.")
    if review and (found or as_json):
        _review(found, bot or "", as_json)


def _saved(found: list[MatchView], folder: Path) -> list[Path]:
    """A file that is there already is kept."""
    from arena.service.reports.matches import replay_name

    if folder.exists() and not folder.is_dir():
        raise ArenaError(f"--download needs a folder, and {folder} is a file.")
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    for match, data in _replays(found):
        file = folder / replay_name(match.id)
        if file.exists() and file.read_bytes() != data:
            raise ArenaError(f"{file} is there already, and differs. Remove it, or give --download another folder.")
        file.write_bytes(data)
        files.append(file)
    return files


def _review(found: list[MatchView], bot: str, as_json: bool) -> None:
    from arena.cli.commands.review import review

    if not (watchable := [match for match, _ in _replays(found)]):
        raise ArenaError("There is no replay to review.")
    named = next((name for name in watchable[0].bots if name.casefold() == bot.casefold()), bot)
    review([str(match.id) for match in watchable], named, as_json=as_json)


def _replays(found: list[MatchView]) -> Iterator[tuple[MatchView, bytes]]:
    skipped = Counter[str]()
    yield from replays_of(found, skipped)
    for why, count in skipped.items():
        tell(f"Left out {counted(count, 'match', 'matches')} {why}.", "yellow")


def _cells(match: MatchView) -> list[object]:
    where = match.ladder if match.purpose == "ladder" else match.purpose
    result = _result(match) + (" (annulled)" if match.annulled else "")
    return [match.id, f"{match.finished_at.astimezone():%Y-%m-%d %H:%M}" if match.finished_at else "", where, result]


def _result(match: MatchView) -> str:
    for fault in match.faults:
        others = [name for index, name in enumerate(match.bots) if index != fault.bot]
        return f"{match.bots[fault.bot]} lost by {fault.verdict.replace('_', ' ')} to {', '.join(others)}"
    ranked = sorted(zip(match.bots, match.points, strict=True), key=lambda result: -result[1])
    return ", ".join(f"{name} {points}" for name, points in ranked)
