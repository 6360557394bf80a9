"""Columns for what was read out of text: a build's warnings, a pause's public cause, and which jobs validate."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"

_MARK = "Arena warning: "


def upgrade() -> None:
    op.add_column("runners", sa.Column("paused_cause", sa.Text(), nullable=True))
    op.add_column("jobs", sa.Column("validates", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE jobs SET validates = TRUE WHERE slot LIKE '0.%'")
    op.add_column("versions", sa.Column("warnings", sa.JSON(none_as_null=True), nullable=False, server_default="[]"))
    versions = sa.table("versions", sa.column("id"), sa.column("build_log", sa.Text), sa.column("warnings", sa.JSON))
    connection = op.get_bind()
    warned = sa.select(versions.c.id, versions.c.build_log).where(versions.c.build_log.contains(_MARK))
    for number, log in connection.execute(warned).all():
        lines = log.split("\n")
        warnings = [line.removeprefix(_MARK) for line in lines if line.startswith(_MARK)]
        rest = "\n".join(line for line in lines if not line.startswith(_MARK))
        connection.execute(versions.update().where(versions.c.id == number).values(warnings=warnings, build_log=rest))
