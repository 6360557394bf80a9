"""Ratings by margin: each ladder's own method and match length, and the length of each match."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("ladders", sa.Column("own_rating_system", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("ladders", sa.Column("old_faults_until", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("ladders", sa.Column("auto_deals", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("ladders", sa.Column("deal_ms", sa.Double(), nullable=True))
    op.add_column("matches", sa.Column("mirror", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("matches", sa.Column("leg_deals", sa.Integer(), nullable=False, server_default="10"))
    op.execute("UPDATE ladders SET old_faults_until = (SELECT coalesce(max(id), 0) FROM matches)")
    # Only its replay, which may be gone, says whether a stored match was mirrored. Its ladder is the best guide.
    op.execute(
        """UPDATE matches SET
            mirror = (SELECT mirror FROM ladders WHERE id = matches.ladder_id),
            leg_deals = (SELECT deals FROM ladders WHERE id = matches.ladder_id)
        WHERE purpose = 'ladder'"""
    )
    op.execute(
        """UPDATE matches SET leg_deals = deals / CASE
            WHEN mirror THEN (SELECT count(*) FROM seats WHERE match_id = matches.id) ELSE 1
        END WHERE purpose = 'ladder' AND NOT faulted"""
    )
    op.execute("UPDATE matches SET mirror = FALSE, leg_deals = deals WHERE leg_deals = 0")
