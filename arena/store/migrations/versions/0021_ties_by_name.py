"""Which of an entry's people were found by nothing but their name."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.add_column("entry_people", sa.Column("by_name", sa.Boolean(), nullable=False, server_default=sa.false()))
