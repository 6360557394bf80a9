"""Signing in through a provider or a course site, and the marks that go back to that site."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

_JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    op.create_table(
        "logins",
        _id(),
        _points_to("person_id", "people", index=True),
        *_needed(sa.Text(), "issuer", "subject"),
        *_needed(sa.Boolean(), "of_account", "used", "gave_role"),
        sa.UniqueConstraint("issuer", "subject", name=op.f("uq_logins_issuer_subject")),
    )
    op.create_table("signing_keys", _id(), *_needed(_JSON, "private_jwk"), *_needed(sa.DateTime(), "created_at"))
    op.create_table("course_sites", _id(), *_needed(_JSON, "registration"), sqlite_autoincrement=True)
    op.create_table(
        "courses",
        _id(),
        _points_to("site_id", "course_sites"),
        *_needed(sa.Text(), "outside_id", "title"),
        sa.Column("roster_url", sa.Text()),
        *_needed(sa.Boolean(), "admitted"),
        sa.UniqueConstraint("site_id", "outside_id", name=op.f("uq_courses_site_id_outside_id")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "course_students",
        _points_to("course_id", "courses", primary_key=True),
        _points_to("person_id", "people", primary_key=True, index=True),
        *_needed(sa.Text(), "subject"),
    )
    op.create_table(
        "course_links",
        _id(),
        _points_to("course_id", "courses"),
        *_needed(sa.Text(), "outside_id", "title"),
        sa.Column("assignment_id", sa.Integer(), sa.ForeignKey("assignments.id"), index=True),
        sa.Column("out_of", sa.Double()),
        sa.Column("column_url", sa.Text()),
        sa.Column("columns_url", sa.Text()),
        sa.UniqueConstraint("course_id", "outside_id", name=op.f("uq_course_links_course_id_outside_id")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sent_marks",
        _points_to("link_id", "course_links", primary_key=True),
        _points_to("person_id", "people", primary_key=True, index=True),
        *_needed(sa.Text(), "tried"),
        *_needed(sa.DateTime(), "tried_at"),
        *_needed(sa.Boolean(), "delivered"),
        sa.Column("accepted", sa.Text()),
        *_needed(sa.Integer(), "failures"),
        sa.Column("error", sa.Text()),
    )


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer(), primary_key=True)


def _points_to(name: str, table: str, **options: Any) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), sa.ForeignKey(f"{table}.id"), nullable=False, **options)


def _needed(kind: sa.types.TypeEngine[Any], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]
