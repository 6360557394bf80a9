"""Positions that are kept beside the project, as some may not be copied into it."""

import json
import os
from pathlib import Path

import pytest

from tests.support.cli import arena

CASES = Path(os.environ.get("ARENA_RULE_CASES", Path(__file__).resolve().parents[4] / "shared" / "cases"))
FILES = sorted(CASES.glob("*.jsonl"))


@pytest.mark.skipif(not FILES, reason=f"no rule cases (*.jsonl) in {CASES}; set ARENA_RULE_CASES to their folder")
def test_every_case_gives_its_expected_answer():
    for file in FILES:
        cases = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]
        answers = map(json.loads, arena("rules", "trace", file).stdout.splitlines())
        for case, answer in zip(cases, answers, strict=True):
            assert {key: answer[key] for key in ("id", *case["expect"])} == {"id": case["id"], **case["expect"]}
