"""Runs pip so that nothing it fetches is executed. A script: `python -I guarded_pip.py MARKERS_JSON ARGUMENT...`.

`--only-binary` is not enough. A wheel may depend on a URL, which pip would fetch and, if it is source, build.
"""

import json
import runpy
import sys
from importlib import import_module
from typing import Any

_LAUNCHES = frozenset({"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork"})


def _refuse_launches(event: str, arguments: object) -> None:
    if event in _LAUNCHES:
        raise PermissionError("no program may run while wheels are installed")


def _find_urls_by_name() -> None:
    requirement = import_module("pip._vendor.packaging.requirements").Requirement
    parse = requirement.__init__

    def parse_without_url(self: Any, text: str) -> None:
        parse(self, text)
        self.url = None

    requirement.__init__ = parse_without_url


def _judge_markers_for(target: dict[str, str]) -> None:
    """pip's `--platform` chooses wheels, but it judges `sys_platform == ...` by the machine that it runs on."""
    markers: Any = import_module("pip._vendor.packaging.markers")
    own = markers.default_environment()
    markers.default_environment = lambda: {**own, **target}


if __name__ == "__main__":
    _judge_markers_for(json.loads(sys.argv.pop(1)))
    _find_urls_by_name()
    sys.addaudithook(_refuse_launches)
    runpy.run_module("pip", run_name="__main__", alter_sys=True)
