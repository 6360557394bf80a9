"""The viewer as one page that holds its own styles and scripts."""

import base64
import hashlib
import posixpath
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arena.records.replay import Replay
from arena.records.text import counted
from arena.service.ladders.ladders import preset_name
from arena_sdk.president import explain

_WEB = Path(__file__).resolve().parent.parent
_STYLES = ("theme.css", "viewer/cards.css", "viewer/table.css", "viewer/viewer.css", "viewer/review.css")
_IMPORT = re.compile(r' from "(\.[\w./-]+\.js)";$', re.MULTILINE)
_ENTRY = "replay.js"


def standalone_page(replay: Replay, *, source: str = "", packed: str = "") -> str:
    """The page reads the match from the URL `source`, or else from `packed`."""
    templates = Environment(loader=FileSystemLoader(_WEB / "templates"), autoescape=True, undefined=StrictUndefined)
    return templates.get_template("viewer/standalone.html").render(
        bots=replay.bots,
        summary=_summary(replay),
        rules=explain(replay.rules),
        source=source,
        packed=packed,
        styles="\n".join(_read(name) for name in _STYLES),
        import_map={"imports": _modules()},
        entry=_ENTRY,
        # No name can hold a hash of itself, and the same replay always makes the same page.
        nonce=hashlib.sha256(repr(replay.bots).encode()).hexdigest(),
    )


def _summary(replay: Replay) -> str:
    legs = f"{replay.rules.players} mirrored legs of " if replay.mirror else ""
    return f"President, {preset_name(replay.rules) or 'house'} rules · {legs}{counted(replay.deals, 'deal')}"


def _modules() -> dict[str, str]:
    """Each module as a data URL. Those have no folder, so their imports go through the import map by bare name."""
    modules: dict[str, str] = {}
    wanted = [_ENTRY]
    while wanted:
        if (name := wanted.pop()) not in modules:
            code = _read(f"viewer/{name}")
            for relative in _IMPORT.findall(code):
                wanted.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), relative)))
                code = code.replace(f' from "{relative}";', f' from "{wanted[-1]}";')
            modules[name] = f"data:text/javascript;base64,{base64.b64encode(code.encode()).decode()}"
    return modules


def _read(name: str) -> str:
    return (_WEB / "static" / name).read_text(encoding="utf-8")
