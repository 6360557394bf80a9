"""What other engines answer, given by a proxy before this machine's. `make test-hosts` asks the real ones."""

import hashlib

import pytest

from arena.records.errors import PlatformError, SubmissionError
from arena.sandbox.containers.engine import Engine
from arena.sandbox.containers.memory_kills import MemoryKills
from arena.sandbox.doctor import probe
from tests.sandbox.running import build, engine, run_alone
from tests.sandbox.test_images import LAYER, saved
from tests.sandbox.uploads import tar_of

IMAGE = "sha256:" + "ab" * 32
FULL = "write /var/lib/containerd/x: no space left on device"


@pytest.fixture
def real():
    """What the real engine says of itself, if this is asked for before the proxy."""
    with engine() as api:
        return {"version": api.version(), "info": api.info()}


@pytest.mark.docker
@pytest.mark.parametrize(
    ("cause", "error", "message"),
    [(FULL, PlatformError, "no space left"), ("link /a /b: no such file", SubmissionError, "cannot unpack the image")],
)
def test_an_image_that_the_containerd_store_cannot_unpack(proxy, in_docker, tmp_path, cause, error, message):
    lines = [f"Loaded image ID: {IMAGE}\n", f"Error unpacking image {IMAGE}: apply layer error: {cause}\n"]
    proxy.reply("POST /images/load", *({"stream": line} for line in lines))
    with pytest.raises(error, match=message):
        build(in_docker, tar_of(tmp_path / "image", saved()))
    assert any(request.startswith(f"DELETE /images/{IMAGE}") for request in proxy.requests)


@pytest.mark.docker
@pytest.mark.parametrize(("cause", "error"), [(FULL, PlatformError), ("no such file or directory", SubmissionError)])
def test_an_image_that_podman_cannot_unpack(proxy, in_docker, tmp_path, cause, error):
    tried = f"* docker-archive: unpacking failed (error: exit status 1; output: {cause})\n * dir: not a directory"
    proxy.answer("POST /images/load", 500, f"payload does not match any of the supported image formats:\n {tried}")
    with pytest.raises(error, match=r"no space left|cannot unpack the image"):
        build(in_docker, tar_of(tmp_path / "image", saved()))


@pytest.mark.docker
def test_an_image_that_is_kept_without_a_word_goes_and_a_full_disk_is_ours(proxy, in_docker, tmp_path):
    other = "sha256:" + "cd" * 32
    proxy.reply("POST /images/load", {"errorDetail": {"message": f"failed to unpack loaded image: {FULL}: unknown"}})
    proxy.reply("GET /images/json.*dangling", [{"Id": IMAGE}, {"Id": other}])
    for image, layer in ((IMAGE, f"sha256:{hashlib.sha256(LAYER).hexdigest()}"), (other, other)):
        proxy.reply(f"GET /images/{image}", {"Id": image, "RootFS": {"Layers": [layer]}})
    with pytest.raises(PlatformError, match="no space left"):
        build(in_docker, tar_of(tmp_path / "image", saved()))
    assert [request.partition("?")[0] for request in proxy.requests if "DELETE" in request] == [
        f"DELETE /images/{IMAGE}"
    ]


@pytest.mark.docker
@pytest.mark.parametrize("failure", [{"error": FULL}, {"errorDetail": {"message": FULL}}])
def test_an_error_in_a_stream_is_heard_under_either_key(proxy, tmp_path, failure):
    proxy.reply("POST /images/(load|create)", {"status": "Working"}, failure)
    (tmp_path / "image").touch()
    with pytest.raises(PlatformError, match=f"could not load an image: {FULL}"):
        Engine().load(tmp_path / "image")
    with pytest.raises(PlatformError, match=f"could not pull our/python:1: {FULL}"):
        Engine().pull("our/python:1")


@pytest.mark.docker
def test_rootless_podman_passes_with_a_warning(real, proxy, new_sandbox):
    proxy.reply("GET /version", real["version"] | {"Components": [{"Name": "Podman Engine"}]})
    proxy.reply("GET /info", real["info"] | {"CpuCfsQuota": False, "SecurityOptions": ["name=rootless"]})
    asked = []

    def ignore_ulimits(container):
        asked.append(container)
        container["HostConfig"].pop("Ulimits", None)

    proxy.edit("POST /containers/create", ignore_ulimits)
    report = probe(new_sandbox("docker"))
    assert (report.product, report.failures) == ("Podman", [])
    assert "Update Podman" in next(check.advice for check in report.checks if check.name == "open files")
    assert "nr_inodes" not in asked[-1]["HostConfig"]["Tmpfs"]["/tmp"]
    assert {"https_proxy=", "HTTP_PROXY="} <= set(asked[-1]["Env"])


@pytest.mark.docker
@pytest.mark.parametrize(
    ("cgroup", "ruled_out", "signal", "blames_memory"),
    [("2", False, 9, True), ("2", True, 9, False), ("2", False, 11, False), ("1", False, 9, False)],
)
def test_a_kill_that_the_engine_did_not_note(
    real, proxy, in_docker, monkeypatch, cgroup, ruled_out, signal, blames_memory
):
    program = build(in_docker, {"bot.py": f"import os; os.kill(os.getpid(), {signal})"}).program
    proxy.reply("GET /info", real["info"] | {"CgroupVersion": cgroup})
    monkeypatch.setattr(MemoryKills, "ruled_out", lambda self: ruled_out)
    ended, _ = run_alone(in_docker, program)
    assert (ended.status, ended.out_of_memory) == (128 + signal, blames_memory)


@pytest.mark.parametrize("own", ["docker-abc.scope", "libpod-abc.scope/container"])
def test_kills_are_counted_in_the_cgroup_that_outlasts_the_container(tmp_path, own):
    (tmp_path / "cgroup").write_text(f"0::/all.slice/{own}\n")
    (tmp_path / "mountinfo").write_text(f"30 23 0:26 / {tmp_path} rw - cgroup2 cgroup2 rw\n")
    assert not MemoryKills("-abc.", tmp_path, tmp_path / "mountinfo").ruled_out()
    events = tmp_path / "all.slice/memory.events"
    events.parent.mkdir()
    events.write_text("max 9\noom 3\noom_kill 3\n")
    kills = MemoryKills("-abc.", tmp_path, tmp_path / "mountinfo")
    events.write_text("max 12\noom 3\noom_kill 3\n")
    assert kills.ruled_out()
    events.write_text("max 12\noom 4\noom_kill 4\n")
    assert not kills.ruled_out()
