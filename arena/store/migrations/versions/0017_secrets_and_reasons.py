"""The arena's own secrets, a disqualification's public reason, and match ids that are set aside."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "secrets",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_secrets")),
    )
    op.add_column("entries", sa.Column("public_reason", sa.Text(), nullable=True))
    op.add_column("tournament_entries", sa.Column("public_reason", sa.Text(), nullable=True))
    op.add_column("tournaments", sa.Column("last_reserved_match", sa.Integer(), nullable=True))
    op.add_column("jobs", sa.Column("reserved_match", sa.Integer(), nullable=True))
