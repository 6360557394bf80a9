"""A leaderboard for a spreadsheet."""

import csv
import io
from collections.abc import Sequence

from arena.records.text import spreadsheet_text
from arena.service.views import Standing


def standings_csv(standings: Sequence[Standing]) -> str:
    """It starts with a byte order mark, without which Excel misreads accents."""
    columns = [name for name in Standing.model_fields if name != "provisional"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*columns, "provisional_version"])
    for row in standings:
        cells = [spreadsheet_text(cell) if isinstance(cell := getattr(row, name), str) else cell for name in columns]
        writer.writerow([*cells, row.provisional and row.provisional.version])
    return "\ufeff" + text.getvalue()
