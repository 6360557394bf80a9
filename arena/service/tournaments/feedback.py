"""A short report for each entrant, with nothing in it of any other."""

import io
import re
import zipfile
from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session, contains_eager

from arena.records.errors import NotFoundError
from arena.records.text import counted, printable
from arena.service.access import STRANGER, Actor
from arena.service.home import Home
from arena.service.names import name_key, numbered
from arena.service.reports.matches import fault_of
from arena.service.tournaments.marks.of_students import StudentMark, marks_of
from arena.service.tournaments.reports import find_tournament, tournament_report
from arena.service.tournaments.schedule import field_with_people
from arena.service.tournaments.views import TournamentReport, TournamentStanding
from arena.service.visibility import known_matches
from arena.store.assignments import Assignment
from arena.store.matches import Match, SeatResult
from arena.store.tournaments import TournamentEntry

_MOST_FAULTS = 10


def entrants_reports(home: Home, name: str, actor: Actor) -> dict[str, str]:
    """Those that the actor may read, by the name of a file to save each in."""
    report, texts, taken = tournament_report(home, name, actor, own_rows=True), {}, set[str]()
    with home.db.read() as session:
        entries, assignment = (
            field_with_people(session, find_tournament(session, name, actor)),
            session.get(Assignment, report.id),
        )
        marks = marks_of(session, assignment, None if actor.staff else [actor.person_id or 0]) if assignment else {}
        readable = [row for row in report.standings if actor.may_read(entries[row.seed - 1])]
        # An author chooses their bot's name, so accounts name the files, and go first.
        for row in sorted(readable, key=lambda each: each.account is None):
            stem = numbered(re.sub(r'[<>:"/\\|?*]', "-", row.account or row.bot).strip(". ") or "entry", taken)
            taken.add(name_key(stem))
            entry = entries[row.seed - 1]
            texts[f"{stem}.txt"] = _text(session, report, row, entry, actor, _mark_lines(entry, row, marks))
    if not texts:
        raise NotFoundError(f"You have no entry in {report.name!r}.")
    return texts


def reports_zip(texts: dict[str, str]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
    return file.getvalue()


def _mark_lines(entry: TournamentEntry, row: TournamentStanding, marks: Mapping[int, StudentMark]) -> list[str]:
    own = [marks[each] for each in sorted(entry.person_ids) if each in marks]
    if len({each.mark for each in own}) > 1 and any(each.set_by_hand for each in own):
        return ["Its people have different marks, which each finds on the assignment's page."]
    workings = {each.working for each in own if each.mark == row.mark} - {row.mark}
    return [] if row.mark is None else [f"Mark: {row.mark}", *(workings if len(workings) == 1 else ())]


def _text(
    session: Session,
    report: TournamentReport,
    row: TournamentStanding,
    entry: TournamentEntry,
    actor: Actor,
    marks: list[str],
) -> str:
    lines = [f"{report.name}: {row.bot}" + (f" ({row.student_id})" if row.student_id else ""), ""]
    if report.state != "finished":
        lines.append(f"The tournament is {report.state}, so this is not final.")
    lines += marks
    if row.late:
        lines.append("The entry was late.")
    if row.problem:
        lines.append(f"It was left out. {row.problem}")
    if row.score is not None:
        par = (report.rules.players - 1) / 2
        against = f" against {', '.join(report.references)}" if report.references else ""
        lines.append(f"Score: {row.score:.2f} points a deal in {counted(row.matches, 'match', 'matches')}{against}.")
        lines.append(f"The average at a table is {par:g}.")
        if row.low != row.high:
            lines.append(f"Allowing for luck, its true score is likely from {row.low:.2f} to {row.high:.2f} (95%).")
        lines.append(f"Faults: {row.faults}" + (". A match with a fault scores 0." if row.faults else ""))
        lines += _faults(session, entry, actor) if row.faults else []
    return printable("\n".join(lines)) + "\n"


def _faults(session: Session, entry: TournamentEntry, actor: Actor) -> list[str]:
    own = (SeatResult.version_id == entry.version_id, SeatResult.verdict.is_not(None), known_matches(actor))
    seats = select(SeatResult).join(Match).options(contains_eager(SeatResult.match))
    seats = seats.where(Match.tournament_id == entry.tournament_id, *own).order_by(Match.id).limit(_MOST_FAULTS)
    # The report is for the student, whoever saves it, so it names no card that is still secret.
    faults = [(seat.match_id, fault_of(seat, STRANGER)) for seat in session.scalars(seats)]
    return [f"  Match {number}: {fault.verdict.replace('_', ' ')}. {fault.detail}" for number, fault in faults if fault]
