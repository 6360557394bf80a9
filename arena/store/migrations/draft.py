"""Drafts the next migration from the models: `python -m arena.store.migrations.draft NAME [TABLE...]`."""

import subprocess
import sys
from tempfile import TemporaryDirectory
from typing import Any, Literal

from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext
from sqlalchemy import TypeDecorator

from arena.store import schema
from arena.store.database import Database

_TEMPLATE = '''"""{title}."""

import sqlalchemy as sa
from alembic import op

revision = "{revision}"
down_revision = {previous!r}


def upgrade() -> None:
{steps}
'''


def _plain_types(kind: str, item: Any, _: Any) -> str | Literal[False]:
    """A migration must not import the models' own types, which may change after it is released."""
    return f"sa.{item.impl_instance!r}" if kind == "type" and isinstance(item, TypeDecorator) else False


def draft(name: str, tables: list[str]) -> None:
    folder = schema.MIGRATIONS / "versions"
    count = len(list(folder.glob("[0-9]*.py")))
    with TemporaryDirectory() as scratch, Database(f"sqlite:///{scratch}/draft.db").write() as session:
        schema.upgrade(session.connection())
        options = {"include_object": lambda _, name, kind, *__: kind != "table" or not tables or name in tables}
        context = MigrationContext.configure(session.connection(), opts=options)
        operations = produce_migrations(context, schema.all_tables()).upgrade_ops
        assert operations is not None
        code = render_python_code(operations, render_item=_plain_types, migration_context=context)
    revision = f"{count + 1:04}"
    path = folder / f"{revision}_{name}.py"
    path.write_text(
        _TEMPLATE.format(
            title=name.replace("_", " ").capitalize(),
            revision=revision,
            previous=f"{count:04}" if count else None,
            steps="\n".join(line for line in code.splitlines() if "# ###" not in line),
        )
    )
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", path], check=True)
    print(path)


if __name__ == "__main__":
    draft(sys.argv[1], sys.argv[2:])
