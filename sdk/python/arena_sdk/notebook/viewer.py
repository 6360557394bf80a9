"""The viewer inside a cell. The `arena` command makes the page, since a bot's copy of the SDK has no viewer."""

import subprocess
import sys
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory


def viewer_frame(replay: bytes) -> str:
    with TemporaryDirectory() as folder:
        source, page = Path(folder, "match.replay"), Path(folder, "match.html")
        source.write_bytes(replay)
        command = [sys.executable, "-P", "-m", "arena", "replay", "export", str(source), "--html", str(page)]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if done.returncode:
            return f"<pre>The viewer could not be made.\n{escape(done.stderr)}</pre>"
        style = "width:100%;height:800px;border:0"
        content = escape(page.read_text(encoding="utf-8"))
    return f'<iframe title="Replay" sandbox="allow-scripts" style="{style}" srcdoc="{content}"></iframe>'
