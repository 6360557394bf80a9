"""A tournament's revision rises with all that its report reads, and with little else."""

import re

import pytest
from sqlalchemy import Column, Integer, MetaData, Table, event, text

from arena.service.access import ORGANISER
from arena.service.assignments import decisions
from arena.service.operations.removal import delete_tournament
from arena.service.tournaments import drawing, reports
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import tournament_report
from arena.store.migrations.triggers import UNREAD_TABLES, create_triggers
from arena.store.tournaments import revision_of
from tests.support.classes.assignments import ROSTER, Course, at

# Each changes rows that the assignment's report depends on.
CHANGES = [
    *(f"UPDATE {table} SET name = name" for table in ("tournaments", "tournament_entries", "bots", "people", "users")),
    "UPDATE assignments SET deadline = deadline",
    "UPDATE versions SET removed_at = received_at",
    "UPDATE fixtures SET match_id = match_id",
    "UPDATE matches SET deals = deals",
    "UPDATE seats SET points = points",
    "INSERT INTO outside_ids (person_id, kind, value) SELECT id, 'email', 'new' FROM people",
    *(f"DELETE FROM {table}" for table in ("own_deadlines", "set_marks", "logs", "authors", "entry_people")),
]


def graded(contest):
    course = Course(contest)
    course.enrol(ROSTER)
    course.set()
    course.hand_in("ada", "noting")
    decisions.extend(course.home, ORGANISER, "hw", "ada", at(days=2))
    course.grade_now()
    decisions.set_mark(course.home, ORGANISER, "hw", "ada", "95", "A fine idea")
    return tournament_report(course.home, "hw", ORGANISER).id


def cup(contest, **options):
    plan = {"ladder": "main", "format": "knockout", "matches": 1, "deals": 1, "mirror": False}
    create_tournament(contest.home, TournamentRequest(name="cup", **plan, **options))
    contest.run(TournamentPlay())
    return tournament_report(contest.home, "cup", ORGANISER).id


def revision(home, tournament_id):
    with home.db.read() as session:
        return revision_of(session, tournament_id)


def raises_it(home, tournament_id, statement):
    before = revision(home, tournament_id)
    with home.db.write() as session:
        session.execute(text(statement))
    return revision(home, tournament_id) > before


@pytest.mark.slow
def test_any_statement_that_changes_its_rows_raises_it_and_so_does_a_new_table(contest):
    home, tournament_id = contest.home, graded(contest)
    assert [each for each in CHANGES if not raises_it(home, tournament_id, each)] == []
    with home.db.write() as session:
        Table("forgotten", metadata := MetaData(), Column("number", Integer)).create(session.connection())
        create_triggers(session.connection(), metadata)
    assert raises_it(home, tournament_id, "INSERT INTO forgotten VALUES (1)")


@pytest.mark.slow
def test_ladder_play_and_other_tournaments_leave_it_alone(contest):
    contest.fill(2)
    tournament_id = cup(contest)
    before = revision(contest.home, tournament_id)
    contest.submit("newcomer", by="eve")
    contest.play(2)
    create_tournament(contest.home, TournamentRequest(name="other", ladder="main", format="knockout"))
    assert revision(contest.home, tournament_id) == before > 0


def test_no_report_or_draw_reads_a_table_that_has_no_trigger(local_contest):
    home, read = local_contest.home, set()
    assignment = graded(local_contest)
    local_contest.fill(2)
    held = cup(local_contest, hold=True)
    with home.db.write() as session:
        session.execute(text("UPDATE tournament_entries SET problem = 'crash' WHERE name = 'ada'"))

    @event.listens_for(home.db.engine, "before_cursor_execute")
    def note(connection, cursor, statement, *_):
        read.update(re.findall(r"(?:FROM|JOIN) (\w+)", statement))

    for tournament_id in (assignment, held):
        for work_out in (reports._latest_report, reports._presented_report, reports._latest_summary, drawing._draw):
            work_out(home, tournament_id)
    assert read >= {"set_marks", "fixtures", "logs"}
    assert read & UNREAD_TABLES == {"revisions"}


@pytest.mark.slow
def test_the_ids_of_a_deleted_tournament_and_its_matches_are_not_used_again(local_contest):
    local_contest.fill(2)
    first, matches = cup(local_contest), {match.id for match in local_contest.matches(tournament="cup")}
    delete_tournament(local_contest.home, "cup")
    assert cup(local_contest) > first
    assert min(match.id for match in local_contest.matches(tournament="cup")) > max(matches)
