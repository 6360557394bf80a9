"""A replay as JSON."""

from typing import Any

from fastapi import APIRouter

from arena.records import replay_file
from arena.records.replay_export import export
from arena.service.reports import matches
from arena.web.dependencies import CurrentActor, CurrentHome

router = APIRouter(tags=["Matches"])


@router.get("/matches/{match_id}/export")
def export_replay(home: CurrentHome, actor: CurrentActor, match_id: int) -> dict[str, Any]:
    """Every hand and move, as `arena replay export --json` prints them."""
    return export(replay_file.decode(matches.replay_data(home, match_id, actor)))
