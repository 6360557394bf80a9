"""Each rated match's results by title, and the reviews that users ask for."""

import json
import zlib
from itertools import islice, pairwise

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_BATCH = 500


def upgrade() -> None:
    op.add_column("matches", sa.Column("by_title", sa.JSON(none_as_null=True), nullable=True))
    _fill_from_replays(op.get_bind())
    op.create_table(
        "reviews",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("requested_by", sa.Text(), nullable=True),
        sa.Column("asked_at", sa.DateTime(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("match_id", sa.Integer(), nullable=True),
        sa.Column("user_id", sa.Integer(), nullable=True),
        sa.Column("game_id", sa.Text(), nullable=True),
        sa.Column("replay", sa.LargeBinary(), nullable=True),
        sa.Column("bot_ids", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("data", sa.LargeBinary(), nullable=True),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["match_id"], ["matches.id"], name=op.f("fk_reviews_match_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_reviews_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reviews")),
        sa.UniqueConstraint("job_id", name=op.f("uq_reviews_job_id")),
        sqlite_autoincrement=True,
    )
    for columns in (["match_id"], ["user_id"], ["requested_by", "asked_at"]):
        op.create_index(op.f(f"ix_reviews_{'_'.join(columns)}"), "reviews", columns)


def _fill_from_replays(connection: sa.Connection) -> None:
    batch = sa.text(
        """SELECT id, data FROM matches JOIN replays ON match_id = id
        WHERE id > :after AND purpose || '' = 'ladder' AND NOT faulted ORDER BY id LIMIT :batch"""
    )
    matches = sa.table("matches", sa.column("id"), sa.column("by_title", sa.JSON(none_as_null=True)))
    fill = matches.update().where(matches.c.id == sa.bindparam("match")).values(by_title=sa.bindparam("found"))
    after = 0
    while rows := connection.execute(batch, {"after": after, "batch": _BATCH}).all():
        connection.execute(fill, [{"match": match, "found": _by_title(data)} for match, data in rows])
        after = rows[-1].id


def _by_title(replay: bytes) -> list[list[list[int]]] | None:
    """It reads only the first column of replay format 1, which is many times quicker than decoding the match."""
    try:
        _, header, *lines = zlib.decompress(replay, wbits=31).split(b"\n")
        bots, legs = (fields := json.loads(header))["bots"], fields["legs"]
        setups = iter(json.loads(b"[%s]" % b",".join(lines[: sum(leg["deals"] for leg in legs)])))
        found = [[[0, 0] for _ in bots] for _ in bots]
        for leg in legs:
            orders = [[players[seat] for seat in finish] for players, _, finish, *_ in islice(setups, leg["deals"])]
            for before, order in pairwise(orders):
                for points, bot in enumerate(reversed(order)):
                    tally = found[bot][before.index(bot)]
                    tally[0] += 1
                    tally[1] += points
    except (zlib.error, ValueError, TypeError, LookupError):
        # One damaged replay must not keep an arena from opening.
        return None
    return found
