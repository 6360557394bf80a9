"""The site's scripts for a page with no server, where a browser will not load a module from a file."""

import base64
import json
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

STATIC = Path(__file__).resolve().parent.parent / "static"

_IMPORT = re.compile(r' from "(\.[\w./-]+\.js)";$', re.MULTILINE)
_LOADER = """\
document.head.append(Object.assign(document.createElement("script"), {
  type: "importmap",
  nonce: document.currentScript.nonce,
  textContent: JSON.stringify(%s),
}));
for (const entry of %s) import(entry);
"""


def import_map(entries: Sequence[str]) -> dict[str, dict[str, str]]:
    """Each module as a data URL. Those have no folder, so their imports go by their paths in static/."""
    modules: dict[str, str] = {}
    wanted = list(entries)
    while wanted:
        if (name := wanted.pop()) not in modules:
            code = (STATIC / name).read_text(encoding="utf-8")
            for relative in _IMPORT.findall(code):
                wanted.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), relative)))
                code = code.replace(f' from "{relative}";', f' from "{wanted[-1]}";')
            modules[name] = f"data:text/javascript;base64,{base64.b64encode(code.encode()).decode()}"
    return {"imports": modules}


def plain_script(entries: Sequence[str]) -> str:
    """A script that is no module itself, and runs these modules. Many pages can share it."""
    return _LOADER % (json.dumps(import_map(entries)), json.dumps(list(entries)))
