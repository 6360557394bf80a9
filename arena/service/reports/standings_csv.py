"""A leaderboard for a spreadsheet."""

from collections.abc import Sequence

from arena.records.text import spreadsheet_csv
from arena.service.views import Standing


def standings_csv(standings: Sequence[Standing]) -> str:
    columns = [name for name in Standing.model_fields if name != "provisional"]
    rows = (
        [*(getattr(row, name) for name in columns), row.provisional and row.provisional.version] for row in standings
    )
    return spreadsheet_csv([[*columns, "provisional_version"], *rows])
