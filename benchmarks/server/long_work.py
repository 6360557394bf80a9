"""Does long work hold the write lock, and does its cost grow faster than the arena?

python -m benchmarks.server.long_work [--students 1000] [--only WORD]

It fills an arena on SQLite with a bot and 100 ladder matches for each student, a tournament of those bots, and one made
from a download of as many strangers. Then it runs the organiser's long commands, as if beside a server, and does the
same at a tenth of the size. Meanwhile it tries to take the write lock every few milliseconds, and reports the longest
time for which it could not. A cost is the command's CPU time, less that of a command that does nothing.
"""

import argparse
import os
import shlex
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import psutil
from sqlalchemy import insert, literal, select, update

from arena.service.home import Home
from arena.service.scheduling.runners import registered
from arena.store.accounts import User
from arena.store.base import now
from arena.store.matches import Match, SeatResult, StoredReplay
from arena.store.people import Person
from arena.store.tournaments import Tournament, TournamentState
from tests.support.classes.course import BOT, zipped
from tests.support.cli import ARENA
from tests.support.simulated.made_up import FIRST_ID, fill_ladder, start_tournament

MATCHES_FOR_EACH = 100
LONGEST_HOLD_SECONDS = 1.0
MOST_GROWTH = 15
# A cost below this is lost in the noise of starting a command.
LEAST_SECONDS = 0.25
# The arena is filled after the first three.
COMMANDS = f"""\
users import roster.csv --dry-run
users import roster.csv --yes --links links.csv
users import regrouped.csv --yes
tournament run strangers.zip --name strangers --format gauntlet --dry-run
tournament run strangers.zip --name strangers --format gauntlet --no-wait
tournament run --name graded --format gauntlet --ladder main --no-wait
tournament marks cup 0=40 1.5=60
tournament export cup --sheet roster.csv --csv marked.csv
tournament publish cup
ratings annul bot{FIRST_ID + 50}
bots rename bot{FIRST_ID + 50} renamed --yes
bots disqualify bot{FIRST_ID + 51} --ladder main --reason copied
audit --ladder main
archive site --replays 5
backup backup.zip
users erase s52 --yes
users erase 'Stranger bh' --yes
tournament delete strangers --yes
tournament delete cup --yes
prune
ladder close main --no-wait
""".splitlines()
FILLED_AFTER = 3
FAILED: list[str] = []


def letters(number: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def write_files(folder: Path, students: int) -> None:
    for name, size in (("roster", 2), ("regrouped", 3)):
        rows = (f"Student {letters(n)},{70_000 + n},s{n},{name} {n // size}\n" for n in range(students))
        (folder / f"{name}.csv").write_text("Name,Student ID,Login,Team\n" + "".join(rows))
    sent = {
        f"Stranger {letters(n)}_{n}_assignsubmission_file/bot.py": f"{BOT['lowest']}# {n}\n" for n in range(students)
    }
    (folder / "strangers.zip").write_bytes(zipped(sent))


def fill(home: Home, students: int, replay: bytes) -> None:
    """A tenth of the ladder's matches have a replay, as do the tournament's and those of the changed bots."""
    with home.db.read() as session:
        people = dict(session.execute(select(User.name, Person.id).join(Person.user)).all())
    fill_ladder(home, students, MATCHES_FOR_EACH, Random(1), [people[f"s{n}"] for n in range(students)])
    start_tournament(home, "cup", 1, Random(1), matches=108)
    with home.db.write() as session:
        session.execute(update(Tournament).values(state=TournamentState.FINISHED, ended_at=now()))
        changed = select(SeatResult.match_id).where(SeatResult.bot_id.in_([FIRST_ID + 50, FIRST_ID + 52]))
        kept = Match.tournament_id.is_not(None) | (Match.id % 10 == 0) | Match.id.in_(changed)
        session.execute(
            insert(StoredReplay).from_select(["match_id", "data"], select(Match.id, literal(replay)).where(kept))
        )


class Figures(NamedTuple):
    cpu: float
    held: float
    held_cpu: float
    """The longest hold on the lock by the command's CPU time, which a busy machine does not stretch."""


def run(line: str, home: Home) -> Figures:
    held, held_cpu, environment = 0.0, 0.0, os.environ | {"ARENA_HOME": str(home.path)}
    with TemporaryFile() as said, closing(sqlite3.connect(home.path / "arena.db", timeout=0)) as database:
        child = psutil.Popen(
            [*ARENA, *shlex.split(line)], cwd=home.path.parent, env=environment, stdout=said, stderr=said
        )
        free_at = time.monotonic(), 0.0
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            clocks = time.monotonic(), sum(child.cpu_times()[:2])
            try:
                database.executescript("BEGIN IMMEDIATE; ROLLBACK")
                free_at = clocks
            except sqlite3.OperationalError:
                held, held_cpu = max(held, clocks[0] - free_at[0]), max(held_cpu, clocks[1] - free_at[1])
            time.sleep(0.01)
        said.seek(0)
        if ended[1]:
            FAILED.append(line)
            print(f"It failed: {line}: {said.read().decode()[-2_000:]}")
    return Figures(ended[2].ru_utime + ended[2].ru_stime, held, held_cpu)


def measure(students: int, only: str) -> dict[str, Figures]:
    figures = {}
    with TemporaryDirectory() as name, closing(Home(Path(name) / "home")) as home, registered(home, 0):
        write_files(Path(name), students)
        run("play lowest lowest lowest lowest --sandbox none --replay match.replay", home)
        idle = min(run("ladder list", home).cpu for _ in range(3))
        for number, line in enumerate(COMMANDS):
            if number == FILLED_AFTER:
                fill(home, students, Path(name, "match.replay").read_bytes())
            if only in line or "--links" in line or "strangers --format gauntlet --no-wait" in line:
                found = run(line, home)
                cpu, held, held_cpu = figures[line] = found._replace(cpu=max(LEAST_SECONDS, found.cpu - idle))
                print(
                    f"{students:6,} {cpu:6.1f} s of CPU, lock {held:5.2f} s ({held_cpu:.2f} of CPU)  {line}", flush=True
                )
    return figures


def main(students: int, only: str) -> None:
    small, large = measure(students // 10, only), measure(students, only)
    print(f"At a load of {os.getloadavg()[2]:.1f}:")
    for what, target, values in (
        ("longest hold, in seconds,", LONGEST_HOLD_SECONDS, {line: each.held for line, each in large.items()}),
        ("longest hold in CPU seconds", LONGEST_HOLD_SECONDS, {line: each.held_cpu for line, each in large.items()}),
        ("most growth in cost", MOST_GROWTH, {line: each.cpu / small[line].cpu for line, each in large.items()}),
    ):
        worst = max(values, key=values.__getitem__)
        print(f"The {what} is {values[worst]:.2f} (target: at most {target:g}), by: {worst}")
    if FAILED:
        raise SystemExit(f"These figures do not count, as commands failed: {'; '.join(FAILED)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1_000)
    parser.add_argument("--only", default="", help="Run only the commands with this in them, and those that they need")
    main(**vars(parser.parse_args()))
