"""Runs pip so that nothing it fetches is executed. A script: `python -I guarded_pip.py MARKERS_JSON ARGUMENT...`.

`--only-binary` is not enough. A wheel may depend on a URL, which pip would fetch and, if it is source, build.

pip reports an index that is down as a package that does not exist. So what really happened is noted by making these
files in the working folder.
"""

import json
import runpy
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

INDEX_FAILED = "index-failed"
"""A request got neither a whole answer nor "no such package"."""
UNSATISFIABLE = "unsatisfiable"
"""pip concluded that nothing which it was shown meets the requirements."""

_NOT_FOUND = 404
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


def _note_failed_requests() -> None:
    session: Any = import_module("pip._vendor.requests").Session
    send = session.send

    def send_and_note(self: Any, request: Any, **options: Any) -> Any:
        answered = False
        try:
            response = send(self, request, **options)
            # Only files are streamed. One that is cut short fails later, and never as an unmet requirement.
            answered = response.ok if options.get("stream") else _is_whole_page(response)
            return response
        finally:
            if not answered:
                Path(INDEX_FAILED).touch()

    session.send = send_and_note


def _is_whole_page(response: Any) -> bool:
    if response.status_code == _NOT_FOUND or response.is_redirect:
        return True
    return bool(response.ok and response.content) and not getattr(response.raw, "length_remaining", 0)


def _note_unmet_requirements() -> None:
    command: Any = import_module("pip._internal.commands.install").InstallCommand
    errors = import_module("pip._internal.exceptions")
    run = command.run

    def run_and_note(*arguments: Any) -> Any:
        try:
            return run(*arguments)
        except (errors.DistributionNotFound, errors.UnsupportedPythonVersion):
            Path(UNSATISFIABLE).touch()
            raise

    command.run = run_and_note


if __name__ == "__main__":
    _judge_markers_for(json.loads(sys.argv.pop(1)))
    _find_urls_by_name()
    sys.addaudithook(_refuse_launches)
    _note_failed_requests()
    _note_unmet_requirements()
    runpy.run_module("pip", run_name="__main__", alter_sys=True)
