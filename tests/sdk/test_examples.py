import pickle
import subprocess
import sys

import pytest

from arena.shipped import example_bots
from arena_sdk import examples
from arena_sdk.president import PresidentError


def test_every_example_is_one_class_by_name_by_attribute_and_by_module():
    from arena_sdk.examples import montecarlo

    assert set(examples.NAMES) == set(example_bots())
    assert [examples.bot_class(name).__name__.lower() for name in examples.NAMES] == list(examples.NAMES)
    assert examples.bot_class("montecarlo") is examples.MonteCarlo is montecarlo.MonteCarlo


def test_an_unknown_example_is_refused_with_the_list():
    with pytest.raises(PresidentError, match="'best' is not an example bot: choose from random, lowest"):
        examples.bot_class("best")
    with pytest.raises(ImportError):
        import arena_sdk.examples.best  # noqa: F401


def test_another_process_unpickles_an_example():
    code = "import pickle, sys; print(type(pickle.load(sys.stdin.buffer)).__name__)"
    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(examples.Greedy()), capture_output=True)
    assert done.stdout.split() == [b"Greedy"]


def test_an_example_of_several_files_keeps_them_to_itself(tmp_path, monkeypatch):
    files = {"bot": "import plans\nfrom weights import HIGH", "plans": "import weights", "weights": "HIGH = 7"}
    (tmp_path / "several").mkdir()
    for name, text in files.items():
        (tmp_path / "several" / f"{name}.py").write_text(text)
    monkeypatch.setattr(examples, "FOLDER", tmp_path)
    monkeypatch.setattr(examples, "NAMES", ("several",))
    from arena_sdk.examples import several

    assert several.HIGH == several.plans.weights.HIGH == 7
    assert not {"plans", "weights"} & set(sys.modules)
