"""How slow each version is, and when a ladder's entries were locked."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("versions", sa.Column("deal_seconds", sa.Double(), nullable=False, server_default="0"))
    op.create_index("ix_versions_deal_seconds", "versions", ["deal_seconds"])
    op.add_column("ladders", sa.Column("locked_at", sa.DateTime(), nullable=True))
