"""Results that are held until they are presented, and how far a presentation has come."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("tournaments", sa.Column("held", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("tournaments", sa.Column("step", sa.Text(), nullable=True))
    op.add_column("tournaments", sa.Column("chosen_deals", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("matches", sa.Column("presented", sa.Boolean(), nullable=False, server_default=sa.false()))
