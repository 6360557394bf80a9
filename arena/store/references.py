"""Finds all that points to a row through the tables' own foreign keys, so that a new table cannot be forgotten."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Column, ColumnElement, PrimaryKeyConstraint, UniqueConstraint, and_, delete, exists, update
from sqlalchemy.orm import Session

from arena.store.base import Base
from arena.store.schema import all_tables


def pointing_to(model: type[Base], but: Collection[type[Base]] = ()) -> list[Column[Any]]:
    tables = [table for table in all_tables().sorted_tables if table not in [each.__table__ for each in but]]
    return [key.parent for table in tables for key in table.foreign_keys if key.column.table is model.__table__]


def is_unused(model: type[Base], but: Collection[type[Base]] = ()) -> ColumnElement[bool]:
    return and_(*(~exists().where(column == model.__table__.c.id) for column in pointing_to(model, but)))


def repoint(session: Session, model: type[Base], old: int, new: int) -> None:
    for column in pointing_to(model):
        repoint_column(session, column, old, new)


def repoint_column(session: Session, column: Any, old: int, new: int) -> None:
    """Where the two may not both have a row, the one of `new` stays."""
    table = column.table
    for constraint in table.constraints:
        if isinstance(constraint, PrimaryKeyConstraint | UniqueConstraint) and constraint.contains_column(column):
            twin = table.alias()
            same = [twin.c[each.name] == (new if each is column else each) for each in constraint.columns]
            session.execute(delete(table).where(column == old, exists().where(*same)))
    session.execute(update(table).where(column == old).values({column: new}))


def forget(session: Session, model: type[Base], number: int) -> None:
    """Empty the columns that point to this row, and delete the rows that cannot do without it."""
    for column in reversed(pointing_to(model)):
        change = update(column.table).values({column: None}) if column.nullable else delete(column.table)
        session.execute(change.where(column == number))
