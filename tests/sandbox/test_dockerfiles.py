"""Bundles with a Dockerfile."""

import io
import shutil
import socket
import tarfile

import pytest

from arena.records.errors import SubmissionError
from arena.sandbox.containers.engine import OWNER_LABEL
from arena.sandbox.containers.own_images.dockerfile import rewrite
from tests.sandbox.running import build, containers_of, engine, match, owner_of
from tests.sandbox.uploads import BOT
from tests.support.servers.registry import registry


def rewritten(text):
    return rewrite(text, lambda name: f"<{name}>", {"ours": "1"}).splitlines()


def test_the_engine_gets_one_checked_instruction_a_line():
    text = """\
# syntax=docker/dockerfile:1
ARG VERSION="1.90"
from --platform=$BUILDPLATFORM rust:${VERSION}-slim as Build
RUN --mount=type=cache,target=/c cargo \\
# a comment in the middle

    build
ONBUILD ADD http://127.0.0.1/x /
FROM build
FROM scratch
VOLUME /data
COPY --link --chmod=755 --from=BUILD /bot /bot
COPY --fr\\
om=busybox /bin/sh /sh
ADD $ANYTHING /
"""
    assert rewritten(text) == [
        'ARG VERSION="1.90"',
        *("FROM <rust:1.90-slim> AS stage0", "LABEL ours=1", "RUN cargo     build"),
        *("FROM stage0 AS stage1", "LABEL ours=1"),
        *("FROM scratch AS stage2", "LABEL ours=1", "COPY --from=stage0 /bot /bot"),
        *("COPY --from=<busybox> /bin/sh /sh", "COPY $ANYTHING /"),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ADD http://127.0.0.1/x /x", "line 2: ADD may not fetch"),
        ("ADD data.tar.gz /", "unpack an archive"),
        ('COPY --from="other" /a /b', "is not supported"),
        ("COPY -- --from=other /a /b", "is not supported"),
        ("RUN --network=host true", "needs BuildKit"),
        ("RUN <<EOF", "here-documents"),
        ("FORM x", "FORM is not an instruction"),
        ("RUN true \\", "ends with a backslash"),
        ("RUN true\n" * 200, "more than 100"),
    ],
)
def test_what_the_engine_would_do_unconfined_is_refused(line, message):
    with pytest.raises(SubmissionError, match=message):
        rewritten(f"FROM scratch\n{line}")


@pytest.fixture
def builder(new_sandbox):
    """Opens sandboxes, and checks that their builds left nothing."""
    opened = []
    yield lambda **settings: opened.append(new_sandbox("docker", **settings)) or opened[-1]
    for sandbox in opened:
        with engine() as api:
            assert api.images(all=True, filters={"label": f"{OWNER_LABEL}={owner_of(sandbox)}"}) == []
        assert containers_of(owner_of(sandbox)) == []


@pytest.mark.docker
@pytest.mark.parametrize(
    ("image", "message"),
    [
        ("absent:1", "offline, and does not have the image absent:1"),
        ("127.0.0.1:1/private", "does not allow"),
        ("president-arena/bot-00:x", "does not allow"),
        ("docker.io/president-arena/runtime", "does not allow"),
        ("sha256:" + "0" * 64, "not the name of an image"),
        ("../containers/x", "not the name of an image"),
        ("a/../../containers/x", "not the name of an image"),
    ],
)
def test_images_that_may_not_be_used(builder, image, message):
    with pytest.raises(SubmissionError, match=message):
        build(builder(), {"Dockerfile": f"FROM {image}"})


@pytest.mark.docker
def test_another_image_cannot_be_read_through_its_id(builder):
    sandbox = builder()
    image = sandbox.engine.find_image(sandbox.runtimes.ensure(None))["Id"][7:19]
    with pytest.raises(SubmissionError, match="is an image's id"):
        build(sandbox, {"Dockerfile": f"FROM scratch\nCOPY --from={image} /arena /loot"})


@pytest.mark.docker
def test_an_image_on_this_machine_is_given_only_if_it_is_public_or_named(builder, tmp_path, monkeypatch):
    def builds(**settings):
        files = {"Dockerfile": f'FROM scratch\nCOPY --from={name} /secret /loot\nCMD ["/loot"]'}
        return build(builder(build_images=[f"{address}/*"], **settings), files).program.kind == "image"

    builder().runtimes.ensure(None)
    monkeypatch.delenv("ARENA_OFFLINE")
    with registry(tmp_path) as address, engine() as api:
        name, layer = f"{address}/solutions:1", io.BytesIO()
        with tarfile.open(fileobj=layer, mode="w") as archive:
            archive.addfile(tarfile.TarInfo("secret"))
        api.import_image_from_data(layer.getvalue(), *name.rsplit(":", 1))
        try:
            with pytest.raises(SubmissionError, match="there is no public image"):
                builds()
            assert builds(private_build_images=[f"{address}/solutions:*"])
            assert "errorDetail" not in api.push(name)
            assert builds()
            shutil.rmtree(tmp_path / "docker" / "registry" / "v2" / "repositories")
            with pytest.raises(SubmissionError, match="there is no public image"):
                builds()
        finally:
            api.remove_image(name)


@pytest.mark.docker
def test_a_dockerfile_is_built_with_no_network_and_plays(builder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        step = f"""
import pathlib, socket
print("refused" if socket.socket().connect_ex({listener.getsockname()}) else "connected", socket.if_nameindex())
pathlib.Path("made.py").write_text({BOT!r})
"""
        dockerfile = 'FROM arena-python\r\nCOPY . .\r\nRUN python3 step.py\r\nCMD ["python3", "made.py"]\r\n'
        sandbox = builder()
        built = build(sandbox, {"Dockerfile": dockerfile, "step.py": step})
    assert "refused [(1, 'lo')" in built.log and "eth0" not in built.log
    assert (built.program.kind, built.program.command) == ("image", ("python3", "made.py"))
    assert match(sandbox, [built.program]).replay.faults == ()


SHOWS_PROCESS_LIMIT = "sleep 3; cat /sys/fs/cgroup/pids.max /sys/fs/cgroup/pids/pids.max; exit 3"
WRITES = "for n in 1 2 3 4 5 6 7 8 9; do cat /bin/c* > /$n; done; sleep 600"


@pytest.mark.docker
@pytest.mark.parametrize(
    ("step", "settings", "message", "logged"),
    [
        ("python3 -c \"b'x' * 2**28\"", {"build_memory_mb": 64}, "limit of 64 MB of memory", "Step 3"),
        ("sleep 600", {"build_seconds": 2}, "took more than 2 s", "Step 1"),
        (WRITES, {"build_disk_mb": 1}, "wrote more than 1 MB", "Step 3"),
        ("while echo no space left on device; do :; done", {}, "printed more than", "no space"),
        (SHOWS_PROCESS_LIMIT, {}, "non-zero code: 3", "1024\n"),
        ("true", {"build_dockerfiles": False}, "does not build Dockerfiles", ""),
    ],
    ids=["memory", "time", "disk", "output", "processes", "off"],
)
def test_builds_have_limits_and_a_log(builder, step, settings, message, logged):
    with pytest.raises(SubmissionError, match=message) as refusal:
        build(builder(**settings), {"Dockerfile": f"FROM arena-python\nRUN {step}"})
    assert logged in refusal.value.log


@pytest.mark.docker
@pytest.mark.parametrize(
    ("line", "message"),
    [("COPY absent /", "absent"), ("ENV", "ENV"), ("COPY bot.c /", "no ENTRYPOINT or CMD")],
)
def test_a_mistake_in_a_dockerfile_is_the_bots(builder, line, message):
    with pytest.raises(SubmissionError, match=message):
        build(builder(), {"Dockerfile": f"FROM scratch\n{line}", "bot.c": ""})
