"""Tournaments' revisions, and ids that SQLite never gives out twice."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    connection = op.get_bind()
    reserved = connection.scalar(sa.text("SELECT max(last_reserved_match) FROM tournaments")) or 0
    last_match = {"last": max(reserved, connection.scalar(sa.text("SELECT max(id) FROM matches")) or 0)}
    if connection.dialect.name == "sqlite":
        # Foreign keys cannot be switched off inside a transaction. Every row is back before they are checked again.
        op.execute("PRAGMA defer_foreign_keys = ON")
        for name in ("users", "bots", "versions", "tournaments", "matches"):
            _add_autoincrement(connection, name)
        op.execute("PRAGMA defer_foreign_keys = OFF")
        op.execute("DELETE FROM sqlite_sequence WHERE name = 'matches'")
        connection.execute(sa.text("INSERT INTO sqlite_sequence VALUES ('matches', :last)"), last_match)
    elif reserved:
        sequence = "pg_get_serial_sequence('matches', 'id')::regclass"
        move_on = f"SELECT setval({sequence}, greatest(:last, pg_sequence_last_value({sequence})))"
        connection.execute(sa.text(move_on), last_match)
    op.create_table(
        "revisions",
        sa.Column("tournament_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournaments.id"], name=op.f("fk_revisions_tournament_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("tournament_id", name=op.f("pk_revisions")),
    )


def _add_autoincrement(connection: sa.Connection, name: str) -> None:
    """SQLite can add it only by making the table again."""
    table = sa.Table(name, sa.MetaData(), autoload_with=connection, sqlite_autoincrement=True)
    columns = ", ".join(f'"{column.name}"' for column in table.columns)
    op.execute(f"CREATE TABLE copied AS SELECT {columns} FROM {name}")
    table.drop(connection)
    table.create(connection)
    op.execute(f"INSERT INTO {name} ({columns}) SELECT {columns} FROM copied")
    op.execute("DROP TABLE copied")
