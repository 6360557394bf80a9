"""Do an assignment's pages grow faster than its class?

python -m benchmarks.server.assignments [--students 1000]

It makes a class in which everyone has handed in, has been graded on 24 matches and has a released mark, and a
class a tenth of that size. The matches' results are made up. It then asks for the staff's table and for a student's two
pages, after a change each time so that no stored answer is used. A cost is the median CPU time of the whole request.
"""

import argparse
import gc
import sys
import time
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import insert, select, update

from arena.cli.main import GARBAGE_THRESHOLD
from arena.ranking.seating import against
from arena.service.access import ORGANISER
from arena.service.assignments import decisions, hand_ins, releasing, setting_up
from arena.service.assignments.finding import find_assignment
from arena.service.home import Home
from arena.store.assignments import HandIn, HandInStage
from arena.store.base import now
from arena.store.jobs import Job
from arena.store.matches import Match, Purpose, SeatResult
from arena.store.tournaments import ScheduledMatch, TournamentState
from tests.support.classes.course import enrol
from tests.support.classes.people import member
from tests.support.contest import write_bot
from tests.support.site import running_site

MATCHES = 24
ROUNDS = 9
# Each page with who asks for it, and the most that ten times the students may multiply its cost by.
PAGES = {
    "The staff's table": ("olga", "/organiser/assignments/hw", 12),
    "A student's page": ("s1", "/assignments/hw", 2),
    "A student's first page": ("s1", "/", 2),
}


def graded_class(folder: Path, students: int) -> Home:
    home = Home(folder / str(students))
    enrol(home, "Name,Student id,Login\n" + "".join(f"Student {n},{10_000 + n},s{n}\n" for n in range(students)))
    scheme = ["0=40", "1.4=60", "thrifty=80", "late=-10%/day", "missing=0"]
    setting_up.create_assignment(home, ORGANISER, "hw", setting_up.Terms(deadline="2999-01-01 UTC", scheme=scheme))
    for number in range(students):
        student = member(home, f"s{number}")
        for _ in range(5 if number == 1 else 1):
            hand_ins.hand_in(home, student, write_bot(folder, "bot"), now(), name="hw")
    with home.db.write() as session:
        session.query(Job).delete()
        session.execute(update(HandIn).values(stage=HandInStage.DONE, practises=False))
    releasing.grade(home, ORGANISER, "hw")
    _make_up_results(home)
    releasing.release(home, ORGANISER, "hw", anyway=True)
    return home


def _make_up_results(home: Home) -> None:
    luck, matches, seats, scheduled = Random(1), [], [], []
    with home.db.write() as session:
        tournament = find_assignment(session, "hw", ORGANISER).tournament
        entries, first = tournament.entries, (session.scalar(select(Match.id).order_by(Match.id.desc())) or 0) + 1
        for entry in entries[3:]:
            entry.graded = True
            for number in range(MATCHES):
                lineup, match = against(entry.position, [0, 1, 2], 4, number), first + len(matches)
                terms = {"deals": 40, "leg_deals": 10, "mirror": True, "faulted": False, "secret": True}
                matches.append({"id": match, "job_id": 10**6 + match, "purpose": Purpose.TOURNAMENT, **terms})
                scheduled.append({"round": 1, "table": entry.position, "number": number + 1, "lineup": lineup})
                scheduled[-1]["match_id"] = match
                for seat, position in enumerate(lineup):
                    version, shown = entries[position].version, {"presidents": 10, "scums": 10}
                    whose = {"bot_id": version.bot_id, "version_id": version.id, "points": luck.randrange(40, 80)}
                    seats.append({"match_id": match, "position": seat, **whose, **shown})
        session.execute(insert(Match), [each | {"tournament_id": tournament.id} for each in matches])
        session.execute(insert(SeatResult), seats)
        session.execute(insert(ScheduledMatch), [each | {"tournament_id": tournament.id} for each in scheduled])
        tournament.state, tournament.ended_at = TournamentState.FINISHED, now()


def costs(home: Home) -> dict[str, float]:
    found = {}
    with running_site(home) as site:
        for page, (who, path, _) in PAGES.items():
            client, seconds = site.client(who, organiser=who == "olga"), []
            for _round in range(ROUNDS):
                decisions.comment(home, ORGANISER, "hw", "s2", "A change")
                before = time.process_time()
                answer = client.get(path, headers={"Connection": "close"}).raise_for_status()
                seconds.append(time.process_time() - before)
            assert "hw" in answer.text
            found[page] = median(seconds)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--students", type=int, default=1_000)
    students = parser.parse_args().students
    # The site runs in this process, which must then collect its garbage as seldom as `arena serve` does.
    gc.freeze()
    gc.set_threshold(GARBAGE_THRESHOLD)
    with TemporaryDirectory() as folder:
        small, large = (costs(graded_class(Path(folder), count)) for count in (students // 10, students))
    for page, (_, _, most) in PAGES.items():
        ratio = large[page] / small[page]
        print(
            f"{page}: {small[page] * 1000:.0f} ms, then {large[page] * 1000:.0f} ms: {ratio:.1f} times (at most {most})"
        )
    return int(any(large[page] > most * small[page] for page, (_, _, most) in PAGES.items()))


if __name__ == "__main__":
    sys.exit(main())
