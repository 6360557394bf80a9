"""Assignments. Each tournament with a marking scheme becomes one, released if its students could see their marks."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.create_table(
        "assignments",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("practice_id", sa.Integer(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("deadline", sa.DateTime(), nullable=True),
        sa.Column("time_zone", sa.Text(), nullable=True),
        sa.Column("late_days", sa.Integer(), nullable=False),
        sa.Column("teams", sa.Boolean(), nullable=False),
        sa.Column("practice_a_day", sa.Integer(), nullable=False),
        sa.Column("handout_name", sa.Text(), nullable=True),
        sa.Column("handout", sa.LargeBinary(), nullable=True),
        sa.Column("grade_at_deadline", sa.Boolean(), nullable=False),
        sa.Column("grading", sa.Boolean(), nullable=False),
        sa.Column("has_news", sa.Boolean(), nullable=False),
        sa.Column("released_at", sa.DateTime(), nullable=True),
        sa.Column("show_matches", sa.Boolean(), nullable=False),
        sa.Column("entrants_only", sa.Boolean(), nullable=False),
        sa.Column("put_away", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["id"], ["tournaments.id"], name=op.f("fk_assignments_id")),
        sa.ForeignKeyConstraint(["practice_id"], ["tournaments.id"], name=op.f("fk_assignments_practice_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_assignments")),
    )
    op.create_index(op.f("ix_assignments_practice_id"), "assignments", ["practice_id"], unique=False)
    op.create_table(
        "enrolments",
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("fixed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name=op.f("fk_enrolments_assignment_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_enrolments_person_id")),
        sa.PrimaryKeyConstraint("assignment_id", "person_id", name=op.f("pk_enrolments")),
    )
    op.create_index(op.f("ix_enrolments_person_id"), "enrolments", ["person_id"], unique=False)
    op.create_table(
        "own_deadlines",
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("deadline", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name=op.f("fk_own_deadlines_assignment_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_own_deadlines_person_id")),
        sa.PrimaryKeyConstraint("assignment_id", "person_id", name=op.f("pk_own_deadlines")),
    )
    op.create_index(op.f("ix_own_deadlines_person_id"), "own_deadlines", ["person_id"], unique=False)
    op.create_table(
        "remarks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("author_id", sa.Integer(), nullable=True),
        sa.Column(
            "kind",
            sa.Enum("comment", "request", "answer", "change", name="remarkkind", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name=op.f("fk_remarks_assignment_id")),
        sa.ForeignKeyConstraint(["author_id"], ["people.id"], name=op.f("fk_remarks_author_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_remarks_person_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_remarks")),
    )
    op.create_index(op.f("ix_remarks_assignment_id_person_id"), "remarks", ["assignment_id", "person_id"], unique=False)
    op.create_index(op.f("ix_remarks_author_id"), "remarks", ["author_id"], unique=False)
    op.create_index(op.f("ix_remarks_person_id"), "remarks", ["person_id"], unique=False)
    op.create_table(
        "set_marks",
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("mark", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name=op.f("fk_set_marks_assignment_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_set_marks_person_id")),
        sa.PrimaryKeyConstraint("assignment_id", "person_id", name=op.f("pk_set_marks")),
    )
    op.create_index(op.f("ix_set_marks_person_id"), "set_marks", ["person_id"], unique=False)
    op.create_table(
        "shown_marks",
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("mark", sa.Text(), nullable=True),
        sa.Column("excused", sa.Boolean(), nullable=False),
        sa.Column("working", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name=op.f("fk_shown_marks_assignment_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_shown_marks_person_id")),
        sa.PrimaryKeyConstraint("assignment_id", "person_id", name=op.f("pk_shown_marks")),
    )
    op.create_index(op.f("ix_shown_marks_person_id"), "shown_marks", ["person_id"], unique=False)
    op.create_table(
        "choices",
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name=op.f("fk_choices_assignment_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_choices_person_id")),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name=op.f("fk_choices_version_id")),
        sa.PrimaryKeyConstraint("assignment_id", "person_id", name=op.f("pk_choices")),
    )
    op.create_index(op.f("ix_choices_person_id"), "choices", ["person_id"], unique=False)
    op.create_index(op.f("ix_choices_version_id"), "choices", ["version_id"], unique=False)
    op.create_table(
        "hand_ins",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("assignment_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column(
            "stage",
            sa.Enum("building", "checking", "practising", "done", name="handinstage", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("practises", sa.Boolean(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.Column("faults", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name=op.f("fk_hand_ins_assignment_id")),
        sa.ForeignKeyConstraint(["id"], ["versions.id"], name=op.f("fk_hand_ins_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_hand_ins")),
    )
    op.create_index(op.f("ix_hand_ins_assignment_id"), "hand_ins", ["assignment_id"], unique=False)
    op.create_index(op.f("ix_hand_ins_stage"), "hand_ins", ["stage"], unique=False)
    op.add_column("ladders", sa.Column("for_class", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("people", sa.Column("listed_at", sa.DateTime(), nullable=True))
    op.add_column("tournament_entries", sa.Column("sent_at", sa.DateTime(), nullable=True))
    op.add_column("tournament_entries", sa.Column("days_late", sa.Integer(), nullable=True))
    op.add_column("tournament_entries", sa.Column("graded", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("tournaments", sa.Column("deals_released_at", sa.DateTime(), nullable=True))
    _adopt_marked_tournaments(op.get_bind())


def _adopt_marked_tournaments(connection: sa.Connection) -> None:
    names = ("tournaments", "tournament_entries", "assignments", "enrolments", "people", "users")
    (tables := sa.MetaData()).reflect(connection, only=names)
    tournaments, entries, assignments, enrolments, people, users = (tables.tables[name] for name in names)
    finished = sa.select(tournaments.c.id).where(tournaments.c.state == "finished")
    connection.execute(entries.update().where(entries.c.tournament_id.in_(finished)).values(graded=True))
    # They were already judged against any extension.
    connection.execute(entries.update().where(entries.c.late).values(days_late=1))
    is_staff = sa.exists().where(users.c.id == people.c.user_id, users.c.organiser | users.c.assistant)
    students = connection.scalars(sa.select(people.c.id).where(people.c.on_roster, ~is_staff)).all()
    unset = dict.fromkeys(("grade_at_deadline", "has_news", "show_matches", "put_away"), False)
    same = {"text": "", "late_days": 0, "teams": True, "practice_a_day": 0, "grading": True, "entrants_only": True}
    for row in connection.execute(sa.select(tournaments)).all():
        if not row.marks:
            continue
        # One that is playing a late entry has finished before.
        was_seen = not row.held and (row.state == "finished" or row.shared_matches is not None)
        released_at = (row.ended_at or datetime.now(UTC).replace(tzinfo=None)) if was_seen else None
        connection.execute(assignments.insert().values(id=row.id, released_at=released_at, **same, **unset))
        if students:
            rows = [{"assignment_id": row.id, "person_id": each, "fixed": True} for each in students]
            connection.execute(enrolments.insert(), rows)
