"""The committed code is what the generator writes, and the project asks for the versions that it needs."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from arena.sandbox.packages.wheels import PROTOBUF_FLOOR
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Rules

ROOT = Path(__file__).parents[3]
GENERATED = ROOT / "sdk/python/arena_sdk/generated"


def generated_files(folder):
    return {file.name: file.read_text(encoding="utf-8") for file in folder.glob("*_pb2*")}


@pytest.mark.slow
def test_the_committed_code_is_up_to_date(tmp_path):
    subprocess.run([sys.executable, ROOT / "proto/generate.py", tmp_path], check=True)
    fresh = generated_files(tmp_path / "arena_sdk/generated")
    assert len(fresh) == 4
    assert generated_files(GENERATED) == fresh, "run: python proto/generate.py"


def test_the_floors_are_what_the_generated_code_demands():
    files = generated_files(GENERATED)
    grpcio = re.search(r"GRPC_GENERATED_VERSION = '(.+)'", files["president_v1_pb2_grpc.py"])[1]
    protobuf = re.search(r"Protobuf Python Version: (.+)", files["president_v1_pb2.py"])[1]
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert {f"grpcio>={grpcio}", f"protobuf>={protobuf}"} <= set(dependencies)
    assert protobuf == PROTOBUF_FLOOR


def test_the_protocol_carries_every_house_rule():
    assert set(pb.Rules.DESCRIPTOR.fields_by_name) == set(Rules().to_dict())
