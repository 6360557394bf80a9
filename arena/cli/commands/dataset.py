"""`arena dataset`."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import typer

from arena.cli.display.output import JsonFlag, activity, print_json, tell
from arena.cli.options import require_writable
from arena.cli.reading import latest_matches, replays_of
from arena.cli.replay_source import load_replay, without_folders
from arena.records import replay_file
from arena.records.errors import ArenaError
from arena.records.replay import Replay
from arena.records.text import counted
from arena.service.authoring.dataset import DatasetWriter, packed_as
from arena.service.views import MatchFilter
from arena.service.whole_file import whole_file

_USUAL_MATCHES = 100

_Matches = Iterator[tuple[str, Replay]]


def dataset(
    replays: Annotated[
        list[str] | None,
        typer.Argument(metavar="REPLAY...", help="Files, folders of them, or ids. By default, the latest matches."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Where to write. A name that ends in .gz is compressed."),
    ] = None,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Take only this bot's decisions.")] = None,
    ladder: Annotated[str | None, typer.Option(metavar="NAME", help="Take only this ladder's matches.")] = None,
    purpose: Annotated[
        Literal["ladder", "tournament", "challenge", "validation"] | None,
        typer.Option(help="Take only this kind of match. Validation matches are otherwise left out."),
    ] = None,
    last: Annotated[
        int | None, typer.Option(min=1, help="How many of the latest matches.", show_default=str(_USUAL_MATCHES))
    ] = None,
    forced: Annotated[bool, typer.Option("--forced", help="Include turns that had only one legal move.")] = False,
    secret: Annotated[
        bool, typer.Option("--secret", help="For the staff: include unreleased deals and results that are held.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write decisions as lines of JSON, for imitation learning: what the seat knew, its answer, and how it ended."""
    if replays and (ladder or purpose or last):
        raise ArenaError("--ladder, --purpose and --last choose among an arena's matches. Give those or replays.")
    if as_json and output is None:
        raise ArenaError("--json prints a summary, so it needs --output. Without both, the rows are printed.")
    output, skipped = output and output.expanduser(), Counter[str]()
    if replays:
        matches = _named(replays, output)
    else:
        matches = _latest(MatchFilter(ladder=ladder, bot=bot, purpose=purpose), last, secret, skipped)
    with _destination(output) as file, activity("Finding the matches") as show:
        writer = DatasetWriter(file, bot, forced)
        for match, replay in matches:
            if not writer.add(match, replay):
                skipped[f"in which no bot is named {bot!r}"] += 1
            show(f"{counted(writer.matches, 'match', 'matches')}, {counted(writer.rows, 'row')}")
        left_out = [f"Left out {counted(count, 'match', 'matches')} {why}." for why, count in skipped.items()]
        if not writer.rows:
            raise ArenaError(" ".join(["There is no decision to write.", *(left_out or ["No finished match fits."])]))
    for remark in left_out:
        tell(remark, "yellow")
    if as_json:
        print_json({"file": output, "matches": writer.matches, "rows": writer.rows, "skipped": skipped.total()})
    else:
        written = f"{counted(writer.rows, 'row')} from {counted(writer.matches, 'match', 'matches')}"
        tell(f"Wrote {written}{f' to {output}' if output else ''}.")


def _named(references: list[str], output: Path | None) -> _Matches:
    every = without_folders(references)
    paths = (Path(each).expanduser() for each in every)
    if output and output.exists() and any(path.exists() and output.samefile(path) for path in paths):
        raise ArenaError(f"{output} is one of the replays. Choose another file.")
    return ((each, load_replay(each).replay) for each in every)


def _latest(chosen: MatchFilter, last: int | None, secret: bool, skipped: Counter[str]) -> _Matches:
    found = latest_matches(chosen, last or _USUAL_MATCHES + 1)
    if last is None and len(found) > _USUAL_MATCHES:
        tell(f"These are the latest {_USUAL_MATCHES} matches. For more, use --last.", "dim")
    found = found[-(last or _USUAL_MATCHES) :]
    wanted = [match for match in found if secret or not (match.secret or match.held)]
    if len(wanted) < len(found):
        skipped["whose cards are not public yet"] += len(found) - len(wanted)
    for match, data in replays_of(wanted, skipped):
        yield str(match.id), replay_file.decode(data)


@contextmanager
def _destination(output: Path | None) -> Iterator[BinaryIO]:
    """A file appears whole or not at all, so a run that fails leaves an earlier dataset as it was."""
    if output is None:
        yield sys.stdout.buffer
        return
    require_writable(output, "--output")
    if output.exists() and not output.is_file():
        raise ArenaError(f"{output} is not a plain file. To send the rows to another program, leave out --output.")
    with whole_file(output.resolve(), ".dataset-") as file, packed_as(output, file) as packed:
        yield packed
