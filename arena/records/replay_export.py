"""A replay as plain JSON values, for other programs."""

from typing import Any

from arena.records.replay import Replay
from arena.records.replay_file import FORMAT


def export(replay: Replay) -> dict[str, Any]:
    """Every field of the replay. docs/replays.md lists the keys, which only ever grow in number."""
    exported: dict[str, Any] = {"format": FORMAT} | replay.model_dump(mode="json")
    for leg in exported["legs"]:
        for deal in leg["deals"]:
            deal["exchange"] = [
                {"from": gift["giver"], "to": gift["receiver"], "cards": gift["cards"]} for gift in deal["exchange"]
            ]
    return exported
