"""`arena prune`."""

from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.display.output import JsonFlag, activity, print_json, print_table
from arena.service.operations import actions
from arena.service.operations.settings import Limit


def prune(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would be removed.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Remove what is past the limits in arena.toml's `retention` table. `arena serve` does this every hour."""
    with activity("Pruning"):
        pruned = call(actions.prune, dry_run)
    if as_json:
        print_json(pruned)
        return
    limits = call(actions.show_retention)
    rows = [
        ("Replays", _described(limits.replay_days, limits.replay_mb), pruned.replays),
        ("Bots' output", _described(limits.log_days, limits.log_mb), pruned.logs),
        ("Reviews", _described(limits.review_days), pruned.reviews),
        ("Retired versions", _described(limits.retired_days), pruned.versions),
        ("Their files", "", pruned.files),
        ("Idle images", _described(limits.image_days), pruned.images),
        ("Abandoned jobs", _described(limits.abandoned_days), pruned.jobs),
    ]
    print_table(["What", "Limit", ">To remove" if dry_run else ">Removed"], rows)


def _described(days: Limit, megabytes: Limit = "unlimited") -> str:
    limits = {"day" if days == 1 else "days": days, "MB": megabytes}
    return ", ".join(f"{limit:,.10g} {unit}" for unit, limit in limits.items() if limit != "unlimited") or "unlimited"
