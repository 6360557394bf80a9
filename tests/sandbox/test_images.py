"""Archives from `docker save`, and the images that arenas share."""

import gzip
import hashlib
import json
import secrets
import shutil
import tarfile

import pytest

from arena.records.errors import PlatformError, SubmissionError
from arena.sandbox.bundles.image_archive import read_facts
from arena.sandbox.containers import runtimes
from arena.sandbox.packages.target import TargetPlatform
from arena.sandbox.settings import MB
from tests.sandbox.running import build, engine, match, printed, run_alone
from tests.sandbox.uploads import BOT, Link, tar_bytes, tar_of

LAYER = tar_bytes({"bot": "#!/bin/sh\n"})
HERE = TargetPlatform.host().platform.architecture


def saved(layers=(LAYER,), architecture=HERE, tags=(), **config):
    """The files of an archive in the format of `docker save`."""
    described = {"architecture": architecture, "os": "linux", "config": {"Cmd": ["/bot"], **config}}
    names = [f"{index}/layer.tar" for index in range(len(layers))]
    listing = [{"Config": "c.json", "RepoTags": list(tags), "Layers": names}]
    return {
        "manifest.json": json.dumps(listing),
        "c.json": json.dumps(described),
        **dict(zip(names, layers, strict=True)),
    }


def test_only_what_an_image_runs_survives(packer):
    loosening = {"User": "root", "Volumes": {"/v": {}}, "Healthcheck": {"Test": ["CMD", "x"]}, "Labels": {"a": "b"}}
    plain = packer.pack(saved(Entrypoint=["env"]), tar_of)
    upload = saved([gzip.compress(LAYER)], tags=["python:3.11-slim"], Entrypoint=["env"], **loosening)
    assert packer.pack(upload, tar_of).digest == plain.digest
    assert read_facts(packer.bundle).command == ("env", "/bot")
    with tarfile.open(packer.bundle) as archive:
        assert archive.getnames() == [f"{hashlib.sha256(LAYER).hexdigest()}.tar", "config.json", "manifest.json"]
    assert packer.pack_path(packer.bundle.rename(packer.folder / "again")).digest == plain.digest


def test_a_layer_that_is_saved_once_and_linked(packer):
    twice = packer.pack(saved([LAYER, LAYER]), tar_of)
    assert packer.pack(saved([LAYER, Link("../0/layer.tar")]), tar_of).digest == twice.digest


def test_an_image_has_its_own_size_limit(packer):
    upload = saved([tar_bytes({"big": secrets.token_bytes(2 * MB)})])
    assert packer.pack(upload, tar_of, max_packed_mb=1, max_unpacked_mb=1).size > 2 * MB


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (saved([gzip.compress(tar_bytes({"zeros": bytes(3 * MB)}))]), "over the limit of 2 MB"),
        (saved([gzip.compress(gzip.compress(LAYER))]), "damaged"),
        (saved([Link("../../outside")]), "outside the bundle"),
        (saved([tar_bytes({"../out": "x"})]), "leaves the image"),
        (saved([]), "from 1 to"),
        (saved(Cmd=5), "description is damaged"),
        (saved(Env=["no equals sign"]), "description is damaged"),
        (saved(Cmd=["a\0b"]), "description is damaged"),
        ({**saved(), "manifest.json": '[{"Config": "x", "Layers": []}]'}, "lacks x"),
        ({"manifest.json": json.dumps([{"Config": "x", "Layers": []}] * 2)}, "holds 2 images"),
        ({"oci-layout": "{}", "index.json": "{}"}, "docker save"),
    ],
)
def test_archives_that_are_refused(packer, files, message):
    with pytest.raises(SubmissionError, match=message):
        packer.pack(files, tar_of, max_image_mb=2)
    assert list(packer.out.iterdir()) == []


def test_an_image_needs_docker(new_sandbox, tmp_path):
    with pytest.raises(SubmissionError, match="cannot run with --sandbox none"):
        build(new_sandbox("none"), tar_of(tmp_path / "image", saved()))


@pytest.mark.docker
@pytest.mark.parametrize(
    ("files", "message"),
    [
        (saved(architecture="s390x"), f"(?s)built for linux/s390x.*docker build --platform linux/{HERE}"),
        (saved(Cmd=None), "no ENTRYPOINT or CMD"),
        (saved(WorkingDir="/bot"), "cannot be started: /bot is not a directory"),
        (saved([tar_bytes({"sbin": Link("sbin")})]), r"cannot be started: too many levels of symbolic links\.$"),
    ],
)
def test_images_that_cannot_run_here(in_docker, tmp_path, files, message):
    with pytest.raises(SubmissionError, match=message):
        build(in_docker, tar_of(tmp_path / "image", files))


@pytest.mark.docker
def test_an_image_without_its_program_is_a_bot_that_exits(in_docker, tmp_path):
    ended, output = run_alone(in_docker, build(in_docker, tar_of(tmp_path / "image", saved(Cmd=["/absent"]))).program)
    assert ended.status == 127 and "/absent" in output


@pytest.mark.docker
def test_an_image_is_not_blamed_when_no_image_starts(proxy, in_docker, tmp_path):
    in_docker.runtimes.ensure(None)
    proxy.answer("POST .*/start", 500, "cgroups: no space left on device")
    with pytest.raises(PlatformError, match="no space left"):
        build(in_docker, tar_of(tmp_path / "image", saved()))


@pytest.mark.docker
def test_a_real_saved_image_plays_and_loosens_nothing(in_docker, tmp_path):
    spy = "import os; print(os.getuid(), os.access('/data', os.W_OK))\n"
    runtime, tag = in_docker.runtimes.ensure(None), f"arena-test-{secrets.token_hex(4)}:latest"
    with engine() as api:
        container = api.create_container(runtime, ["python3", "/data/bot.py"])
        api.put_archive(container, "/", tar_bytes({"data/bot.py": spy + BOT}))
        api.commit(container, *tag.split(":"), changes=["USER root", "VOLUME /data", "HEALTHCHECK CMD sleep 9"])
        api.remove_container(container)
        with (tmp_path / "bot.tar").open("wb") as file:
            file.writelines(api.get_image(tag))
        api.remove_image(tag)
        api.tag(runtime, *tag.split(":"))
        try:
            record = match(in_docker, [build(in_docker, tmp_path / "bot.tar").program])
            assert api.inspect_image(tag)["Id"] == api.inspect_image(runtime)["Id"]
        finally:
            api.remove_image(tag)
    assert (record.replay.faults, record.logs[0].output) == ((), ("65534 False\n",))


def tags_of(program):
    with engine() as api:
        return [tag for image in api.images(f"president-arena/bot-{program.artifact}") for tag in image["RepoTags"]]


@pytest.mark.docker
def test_arenas_share_an_image_until_the_last_lets_go(new_sandbox):
    first, second = new_sandbox("docker"), new_sandbox("docker")
    program = build(first, {"bot.py": f"print('hi')  # {secrets.token_hex()}"}).program
    assert second.installed() == set()
    second.install(program, lambda: pytest.fail("the first arena has made the image"))
    first.uninstall(program.artifact)
    assert run_alone(second, program)[1] == "hi\n"
    second.uninstall(program.artifact)
    assert tags_of(program) == []


@pytest.mark.docker
def test_a_deleted_arenas_images_go_too(new_sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr("arena.sandbox.containers.bot_images.host_cache", lambda _: tmp_path)
    deleted, other = new_sandbox("docker"), new_sandbox("docker")
    program = build(deleted, {"bot.py": f"# {secrets.token_hex()}"}).program
    deleted.close()
    shutil.rmtree(deleted.state_dir)
    assert tags_of(program)
    build(other, {"bot.py": BOT})
    assert tags_of(program) == []


@pytest.mark.docker
def test_images_follow_a_change_to_the_sdk(new_sandbox, tmp_path, monkeypatch):
    source = {"bot.py": "import importlib.util as u; print(bool(u.find_spec('arena_sdk.novelty')))"}
    old = new_sandbox("docker")
    assert printed(old, source) == "False\n"
    (tmp_path / "novelty.py").write_text("")
    files = [*runtimes.sdk_files(), ("arena_sdk/novelty.py", tmp_path / "novelty.py")]
    monkeypatch.setattr(runtimes, "sdk_files", lambda: files)
    with type(old)(old.settings, old.state_dir) as upgraded:
        assert printed(upgraded, source) == "True\n"
        upgraded.engine.remove_image(upgraded.runtimes.expected(None))


@pytest.mark.docker
def test_a_bot_compiles_no_module_as_it_starts(in_docker):
    source = """
import sys
compiled = []
sys.addaudithook(lambda event, arguments: event == "compile" and compiled.append(arguments[1]))
import arena_sdk.client, arena_sdk.responder, own
print([name for name in compiled if str(name).endswith(".py")])
"""
    assert printed(in_docker, {"bot.py": source, "own.py": "x = 1\n" * 5000}) == "[]\n"


@pytest.mark.docker
def test_a_base_image_of_the_operators_choosing(in_docker, new_sandbox):
    in_docker.runtimes.ensure(None)
    name = f"arena-test-{secrets.token_hex(4)}"
    with engine() as api:
        api.tag(runtimes.packed_base_name(), name)
        try:
            sandbox = new_sandbox("docker", base_image=name)
            assert sandbox.runtimes.target(None) == TargetPlatform.host()
            assert printed(sandbox, {"bot.py": "import grpc, ssl, sqlite3, ctypes, lzma; print('ok')"}) == "ok\n"
        finally:
            api.remove_image(name)
