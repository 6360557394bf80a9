import textwrap

import pytest
from typer.testing import CliRunner

from arena.cli.main import app

HEADER = """\
from arena_sdk import PASS, Bot, Parameter, run

class Mine(Bot):
"""


@pytest.fixture
def run_here():
    """Runs a command in this process, which saves its start. An error for the user is raised."""

    def run(*words):
        done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done

    return run


@pytest.fixture
def make_bot(tmp_path, monkeypatch):
    """Writes a folder whose bot has this body, in the folder in which commands then run."""
    monkeypatch.chdir(tmp_path)

    def make(name, body, **modules):
        (tmp_path / name).mkdir(exist_ok=True)
        text = HEADER + textwrap.indent(textwrap.dedent(body), "    ") + "\nif __name__ == '__main__': run(Mine())\n"
        for module, source in {"bot": text, **modules}.items():
            (tmp_path / name / f"{module}.py").write_text(source)
        return name

    return make


@pytest.fixture
def timid(make_bot):
    """It passes at a whim, and is the better the less that it does so."""
    body = """
        shyness = Parameter(0.8, 0, 1)
        idle = Parameter(2, 0, 4)

        def __init__(self):
            self.chance = self.shyness

        def play(self, view):
            return view.legal_moves[-1 if view.random.random() < self.chance else 0]
    """
    return make_bot("timid", body)
