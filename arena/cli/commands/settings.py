"""`arena settings`."""

from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.display.output import JsonFlag, print_json, print_table
from arena.records.errors import ArenaError
from arena.service.site_settings import change_settings, list_settings


def settings(
    changes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", help="Such as `signup=invitation`. An empty value means the default."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show or change the site's name, address, sign-up and quotas. A change needs no restart."""
    values: dict[str, str | None] = {}
    for change in changes or ():
        key, equals, value = change.partition("=")
        if not equals:
            raise ArenaError(f"Write a setting as KEY=VALUE, such as signup=invitation, not {change!r}.")
        values[key.strip().removeprefix("site.").replace("-", "_")] = value.strip() or None
    found = call(change_settings, values) if values else call(list_settings)
    if as_json:
        print_json(found)
        return
    rows = [
        [
            each.key,
            str(each.value).lower() if isinstance(each.value, bool) else each.value,
            "Set in arena.toml, which wins" if each.in_file else each.description,
        ]
        for each in found
    ]
    print_table(["Setting", "Value", "Meaning"], rows)
