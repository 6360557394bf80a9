"""Which cells of a course site's sheet the arena has filled."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("tournaments", sa.Column("filled_cells", sa.JSON(none_as_null=True), nullable=True))
