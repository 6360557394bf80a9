"""The viewer as one page that holds its own styles and scripts."""

import hashlib

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arena.records.replay import Replay
from arena.records.text import counted
from arena.service.ladders.ladders import preset_name
from arena.web.viewer.modules import STATIC, import_map
from arena_sdk.president import explain

_STYLES = ("theme.css", "viewer/cards.css", "viewer/table.css", "viewer/viewer.css", "viewer/review.css")
_ENTRY = "viewer/replay.js"


def standalone_page(replay: Replay, *, source: str = "", packed: str = "") -> str:
    """The page reads the match from the URL `source`, or else from `packed`."""
    templates = Environment(
        loader=FileSystemLoader(STATIC.parent / "templates"), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("viewer/standalone.html").render(
        bots=replay.bots,
        summary=_summary(replay),
        rules=explain(replay.rules),
        source=source,
        packed=packed,
        styles="\n".join((STATIC / name).read_text(encoding="utf-8") for name in _STYLES),
        import_map=import_map([_ENTRY]),
        entry=_ENTRY,
        # No name can hold a hash of itself, and the same replay always makes the same page.
        nonce=hashlib.sha256(repr(replay.bots).encode()).hexdigest(),
    )


def _summary(replay: Replay) -> str:
    legs = f"{replay.rules.players} mirrored legs of " if replay.mirror else ""
    return f"President, {preset_name(replay.rules) or 'house'} rules · {legs}{counted(replay.deals, 'deal')}"
