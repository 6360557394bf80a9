"""Positions that are kept outside the project, as some may not be copied into it. Only `make cases` runs this."""

import json
import os
from pathlib import Path

from tests.support.cli import arena


def test_every_case_gives_its_expected_answer():
    files = os.environ.get("ARENA_RULE_CASES", "").split()
    assert files, "no files of cases were named"
    for file in map(Path, files):
        cases = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]
        answers = map(json.loads, arena("rules", "trace", file).stdout.splitlines())
        for case, answer in zip(cases, answers, strict=True):
            if case["rules"].get("preset") == "big-two" and "legal" in case["expect"]:
                # Other engines list these, each in an order of its own.
                for each in (answer, case["expect"]):
                    each["legal"] = sorted(sorted(move.split()) for move in each["legal"])
            assert {key: answer[key] for key in ("id", *case["expect"])} == {"id": case["id"], **case["expect"]}
