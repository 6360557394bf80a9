"""Ratings that are due to be worked out again, workers' speeds, and an index for deleting a tournament's matches."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    # The first release rated a fault in another way. A closed ladder keeps the ratings that it ended with.
    op.execute(
        """UPDATE ladders SET old_faults_until = CASE
            WHEN state <> 'closed' AND rating_system <> 'margins' AND EXISTS (
                SELECT 1 FROM matches
                WHERE faulted AND ladder_id = ladders.id AND purpose = 'ladder' AND id <= ladders.old_faults_until
            ) THEN 1 ELSE 0
        END"""
    )
    op.alter_column("ladders", "old_faults_until", new_column_name="rebuilds_due")
    op.add_column("workers", sa.Column("test_ms", sa.Double(), nullable=True))
    op.create_index(op.f("ix_fixtures_match_id"), "fixtures", ["match_id"])
