"""`arena review`."""

import hashlib
import re
import signal
import webbrowser
from collections.abc import Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from arena.cli.display.output import JsonFlag, print_json, progress_bar, say, tell
from arena.cli.display.review_report import ReviewedMatch, print_review, review_json
from arena.cli.replay_source import LoadedReplay, load_replay, without_folders
from arena.records.errors import ArenaError
from arena.records.replay import Replay
from arena.records.review import Review
from arena.records.text import counted
from arena.referee.playback import DifferenceError, Playback
from arena.review.budget import Progress
from arena.review.engine import review_match
from arena.review.models import Model, ScriptModel
from arena.service.authoring.parameters import split_reference
from arena.service.authoring.sources import local_source, not_a_bot
from arena.service.home import Home
from arena_sdk._shared.cores import cores, processes
from arena_sdk.president import Rules

_PAGES_KEPT = 50


class _Subject(NamedTuple):
    source: str
    replay: Replay
    bot: int


def review(
    sources: Annotated[
        list[str], typer.Argument(metavar="REPLAY...", help="Replay files, folders of them, or matches' ids.")
    ],
    bot: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose decisions to review: a name, or a number from 1.")
    ] = None,
    worst: Annotated[int, typer.Option(min=0, help="How many mistakes to print.")] = 10,
    effort: Annotated[float, typer.Option(help="2 takes twice as long, and confirms smaller losses.")] = 1,
    seed: Annotated[str, typer.Option(help="Any text. Another seed makes other guesses at the hidden hands.")] = "",
    model: Annotated[
        str | None, typer.Option(metavar="BOT", help="A bot, against which each mistake must lose too.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=1_024, help="Matches to review at once. By default, one for each core.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Then open the match, with its mistakes marked.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Estimate what each of a bot's decisions cost it, from only what its seat knew, and show the worst."""
    if not 0.1 <= effort <= 100:
        raise ArenaError(f"--effort must be from 0.1 to 100, not {effort}.")
    loaded = {source: load_replay(source) for source in without_folders(sources)}
    if watch and (len(loaded) > 1 or as_json):
        raise ArenaError("--watch shows one replay, and cannot go with --json. Without it, each mistake has a link.")
    subjects = _subjects(loaded, bot)
    deals = sum(len(leg.deals) for subject in subjects for leg in subject.replay.legs)
    reviews: dict[str, list[Review]] = {}
    with nullcontext() if model is None else _bot_model(model, subjects[0].replay.rules) as second:
        tell(f"Reviewing {counted(deals, 'deal')}. A lower --effort is quicker.", "dim")
        for subject, found in zip(subjects, _reviews(subjects, seed, effort, second, workers), strict=True):
            reviews.setdefault(subject.source, []).append(found)
    if watch:
        (source,) = loaded
        _watch(source, loaded[source], reviews[source], worst)
        return
    folder = _folder_of_pages()
    matches = [
        ReviewedMatch(source, loaded[source].replay, found, _saved_page(folder, loaded[source].replay, found))
        for source, found in reviews.items()
    ]
    if as_json:
        print_json(review_json(matches))
    else:
        print_review(matches, worst)


@contextmanager
def _bot_model(text: str, rules: Rules) -> Iterator[Model]:
    reference, values = split_reference(text)
    if (source := local_source(reference)) is None:
        raise not_a_bot(reference)
    file = (source / "bot.py" if source.is_dir() else source).resolve()
    if file.suffix == ".py" and file.is_file():
        script = ScriptModel(file, values or {})
        script.check()
        yield script
        return
    from arena.review.program_model import ProgramModel
    from arena.service.authoring.fast import FastWorkbench

    with FastWorkbench(Home.default()) as workbench:
        if (host := workbench.host_of(reference)) is None:
            raise ArenaError(f"--model needs a bot on an SDK or the bridge, but {reference} connects in its own way.")
        program = ProgramModel(reference, host, values or {})
        program.check(rules)
        yield program


def _subjects(loaded: dict[str, LoadedReplay], name: str | None) -> list[_Subject]:
    played = list(dict.fromkeys(known for each in loaded.values() for known in each.replay.bots))
    if name and not any(_bots_named(each.replay, name) for each in loaded.values()):
        # `play` records mybot/saver.py as saver, and `compare` as it was typed. Either will do, if it is clear.
        alike = [known for known in played if Path(known).stem == Path(name).stem]
        name = alike[0] if len(alike) == 1 and Path(name).stem in (name, alike[0]) else name
    subjects = [
        _Subject(source, replay, bot) for source, (replay, _) in loaded.items() for bot in _bots_named(replay, name)
    ]
    if not subjects:
        asked = "Whose decisions should be reviewed?" if name is None else f"No bot named {name!r} played."
        raise ArenaError(f"{asked} Give --bot with one of: {', '.join(played)}.")
    chosen = dict.fromkeys(subject.source for subject in subjects)
    if len(chosen) < len(loaded):
        tell(f"Leaving out {counted(len(loaded) - len(chosen), 'replay')} in which {name} did not play.", "yellow")
    for source in chosen:
        _require_legal_play(source, loaded[source].replay)
    return subjects


def _require_legal_play(source: str, replay: Replay) -> None:
    """Found out now, and not after the other matches have been reviewed."""
    try:
        for number, leg in enumerate(replay.legs):
            if leg.deals:
                list(Playback(replay, number))
    except DifferenceError as error:
        raise ArenaError(f"{source} does not follow the rules, so it cannot be reviewed. {error}") from None


def _bots_named(replay: Replay, name: str | None) -> list[int]:
    """Every copy of the bot. A name with no version or parameters stands for any."""
    bots = list(enumerate(replay.bots))
    return (
        [bot for bot, known in bots if known == name]
        or [bot for bot, known in bots if re.sub(r"@.*|:[^:]*=.*", "", known) == name]
        or [bot for bot, _ in bots if str(bot + 1) == name]
    )


def _reviews(
    subjects: Sequence[_Subject], seed: str, effort: float, model: Model | None, workers: int | None
) -> list[Review]:
    at_once = min(len(subjects), workers or cores())
    reviewed = partial(_reviewed, seed, effort, model)
    reviews: list[Review] = []
    with progress_bar() as bar:
        task = bar.add_task("Reviewing", total=100)

        def show(done: int, total: int) -> None:
            bar.update(task, completed=100 * (len(reviews) + done / total) / len(subjects))

        if at_once == 1:
            for subject in subjects:
                reviews.append(reviewed(subject, show))
            return reviews
        try:
            # Ctrl-C reaches the workers too, but it is for this process to stop them.
            with processes(at_once, "spawn", signal.signal, signal.SIGINT, signal.SIG_IGN) as pool:
                for found in pool.map(reviewed, subjects):
                    reviews.append(found)
                    show(0, 1)
        except BrokenProcessPool:
            raise ArenaError("A reviewing process was killed, perhaps for want of memory. Try --workers 1.") from None
    return reviews


def _reviewed(
    seed: str, effort: float, model: Model | None, subject: _Subject, progress: Progress | None = None
) -> Review:
    return review_match(subject.replay, subject.bot, seed=seed, effort=effort, model=model, progress=progress)


def _folder_of_pages() -> Path:
    """Older pages are kept for a while, so that the links of the last few reviews still work."""
    folder = Home.default().created() / "reviews"
    folder.mkdir(exist_ok=True)
    for page in sorted(folder.glob("*.html"), key=lambda page: page.stat().st_mtime)[:-_PAGES_KEPT]:
        page.unlink(missing_ok=True)
    return folder


def _saved_page(folder: Path, replay: Replay, reviews: Sequence[Review]) -> str:
    from arena.web.viewer.export import export_html

    if not replay.legs:
        return ""
    page = export_html(replay, reviews).encode()
    path = folder / f"{hashlib.sha256(page).hexdigest()[:10]}.html"
    path.write_bytes(page)
    return path.as_uri()


def _watch(source: str, loaded: LoadedReplay, reviews: Sequence[Review], worst: int) -> None:
    from arena.web.viewer.local import watch

    def ready(url: str) -> None:
        match = ReviewedMatch(source, loaded.replay, reviews, url)
        print_review([match], worst)
        say(f"Watch it at {url} (Ctrl-C stops).")
        mistakes = [match.link(found, mistake) for found in reviews for mistake in found.mistakes]
        webbrowser.open(mistakes[0] if mistakes else url)

    watch(loaded.replay, loaded.notes, reviews=reviews, ready=ready)
