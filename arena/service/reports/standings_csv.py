"""A leaderboard for a spreadsheet."""

from collections.abc import Sequence

from arena.records.text import spreadsheet_csv
from arena.service.views import Standing

_OF_A_FINAL = ("chance_best", "too_close_to_next")


def standings_csv(standings: Sequence[Standing]) -> str:
    columns = [name for name in Standing.model_fields if name not in ("provisional", *_OF_A_FINAL)]
    further = _OF_A_FINAL if standings and standings[0].chance_best is not None else ()
    rows = (
        [
            *(getattr(row, name) for name in columns),
            row.provisional and row.provisional.version,
            *(getattr(row, name) for name in further),
        ]
        for row in standings
    )
    return spreadsheet_csv([[*columns, "provisional_version", *further], *rows])
