"""Whom the organiser invited, and whose results wait for the end of their extension."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.add_column("people", sa.Column("invited", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("enrolments", sa.Column("withheld_until", sa.DateTime(), nullable=True))
    op.create_index("ix_enrolments_withheld_until", "enrolments", ["withheld_until"])
