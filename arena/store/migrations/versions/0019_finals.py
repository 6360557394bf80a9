"""Finals, their finalists, and the bots that owners have chosen for them."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.create_table(
        "finals",
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("after_match", sa.Integer(), nullable=False),
        sa.Column("newest_entry", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladders.id"], name=op.f("fk_finals_ladder_id")),
        sa.PrimaryKeyConstraint("ladder_id", name=op.f("pk_finals")),
    )
    op.create_table(
        "chosen_bots",
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["bot_id"], ["bots.id"], name=op.f("fk_chosen_bots_bot_id")),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladders.id"], name=op.f("fk_chosen_bots_ladder_id")),
        sa.PrimaryKeyConstraint("ladder_id", "bot_id", name=op.f("pk_chosen_bots")),
    )
    op.create_index(op.f("ix_chosen_bots_bot_id"), "chosen_bots", ["bot_id"], unique=False)
    op.create_table(
        "finalists",
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["bot_id"], ["bots.id"], name=op.f("fk_finalists_bot_id")),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladders.id"], name=op.f("fk_finalists_ladder_id")),
        sa.PrimaryKeyConstraint("ladder_id", "bot_id", name=op.f("pk_finalists")),
    )
    op.create_index(op.f("ix_finalists_bot_id"), "finalists", ["bot_id"], unique=False)
