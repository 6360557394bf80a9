"""Courses: private tournaments, teams, assistants, extensions and marks."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "extensions",
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("deadline", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladders.id"], name=op.f("fk_extensions_ladder_id")),
        sa.PrimaryKeyConstraint("ladder_id", "owner", name=op.f("pk_extensions")),
    )
    op.add_column("bots", sa.Column("tournament_id", sa.Integer(), nullable=True))
    op.add_column("entries", sa.Column("late_by", sa.Text(), nullable=True))
    op.add_column("tournament_entries", sa.Column("account", sa.Text(), nullable=True))
    op.add_column("tournament_entries", sa.Column("people", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("tournament_entries", sa.Column("late", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index(op.f("ix_tournament_entries_account"), "tournament_entries", ["account"], unique=False)
    op.add_column("tournaments", sa.Column("published", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("tournaments", sa.Column("deals_released", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("tournaments", sa.Column("shared_matches", sa.Integer(), nullable=True))
    op.add_column("tournaments", sa.Column("marks", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("users", sa.Column("assistant", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("users", sa.Column("team", sa.Text(), nullable=True))
    op.add_column("users", sa.Column("person", sa.JSON(none_as_null=True), nullable=True))
    op.create_index(op.f("ix_users_team"), "users", ["team"], unique=False)
    _make_stored_tournaments_private()


def _make_stored_tournaments_private() -> None:
    # Only a bot that was handed in as a file has a colon in its name. One that has joined a ladder stays public.
    op.execute(
        """UPDATE bots SET tournament_id = (
            SELECT min(t.tournament_id) FROM tournament_entries t JOIN versions v ON v.id = t.version_id
            WHERE v.bot_id = bots.id
        ) WHERE NOT house AND name LIKE '%:%' AND id NOT IN (SELECT bot_id FROM entries)"""
    )
    op.execute(
        """UPDATE tournament_entries SET account = (
            SELECT b.owner FROM versions v JOIN bots b ON b.id = v.bot_id WHERE v.id = tournament_entries.version_id
        )"""
    )
    op.execute("UPDATE matches SET purpose = 'validation' WHERE tournament_id IS NOT NULL AND slot LIKE '0.%'")
    connection = op.get_bind()
    # An entry with no version is a file that could not be read, unless it is a ladder's bot that could not play.
    from_files = set(
        connection.scalars(
            sa.text(
                """SELECT t.tournament_id FROM tournament_entries t
                LEFT JOIN versions v ON v.id = t.version_id LEFT JOIN bots b ON b.id = v.bot_id
                WHERE (NOT b.house AND b.name LIKE '%:%') OR (t.version_id IS NULL AND NOT EXISTS (
                    SELECT 1 FROM bots listed JOIN entries e ON e.bot_id = listed.id
                    JOIN tournaments own ON own.ladder_id = e.ladder_id
                    WHERE listed.name = t.name AND own.id = t.tournament_id
                ))"""
            )
        )
    )
    tournaments = sa.table("tournaments", sa.column("id"), sa.column("plan", sa.JSON), sa.column("published"))
    for number, plan in connection.execute(sa.select(tournaments.c.id, tournaments.c.plan)).all():
        if plan["format"] == "gauntlet":
            hide = "UPDATE matches SET secret = true WHERE tournament_id = :id AND purpose = 'tournament'"
            connection.execute(sa.text(hide), {"id": number})
        elif number not in from_files:
            connection.execute(tournaments.update().where(tournaments.c.id == number).values(published=sa.true()))
