"""Disqualification from a ladder or a tournament, and whose matches were annulled."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("entries", sa.Column("disqualified", sa.Text(), nullable=True))
    op.add_column("entries", sa.Column("annulled", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("tournament_entries", sa.Column("disqualified", sa.Text(), nullable=True))
