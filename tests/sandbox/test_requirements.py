"""requirements.txt and named runtimes, from a folder of wheels or an index on loopback."""

import functools
import http.server
import io
import threading
import time

import numpy as np
import pytest

from arena.records.errors import PlatformError, SubmissionError
from arena.sandbox import SandboxSettings
from arena.sandbox.bundles.executables import Platform
from arena.sandbox.packages.requirements import RequirementsReader
from arena.sandbox.packages.target import TargetPlatform
from arena.sandbox.packages.wheels import install_wheels
from arena.sandbox.settings import MB
from tests.sandbox.running import build, match, printed, run_alone
from tests.sandbox.uploads import BOT, tar_of
from tests.support.wheels import make_wheel, repack_installed

TEXT = "# mine\r\nNumPy >= 2 # maths\r\n\r\nrich[jupyter]==14.0 ; \\\r\n  python_version > '3'\r\n"


def parse_requirements(data):
    reader = RequirementsReader("requirements.txt", lambda path: None)
    reader.add_file("requirements.txt", data)
    return reader.result()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_any_encoding(encoding):
    assert parse_requirements(TEXT.encode(encoding)).wanted == ("NumPy>=2", 'rich[jupyter]==14.0; python_version > "3"')


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("--index-url http://127.0.0.1/simple", "options are not allowed"),
        ("-r other.txt", "not in the bot's folder"),
        ("-e ../lib", "options are not allowed"),
        ("numpy --no-binary :all:", "options are not allowed"),
        ("numpy==2 \\\n --config-settings=a", "options are not allowed"),
        ("git+ssh://127.0.0.1/x.git", "URLs are not allowed"),
        ("x @ http://127.0.0.1/x.whl", "URLs are not allowed"),
        ("x @ file:x", "paths are not allowed"),
        ("./vendor", "paths are not allowed"),
        ("..", "paths are not allowed"),
        ("C:\\wheels\\x", "paths are not allowed"),
        ("x-1.0-py3-none-any.whl", "paths are not allowed"),
        ("x.tar.gz[extra]", "paths are not allowed"),
        ("x===a.zip", "paths are not allowed"),
        ("x; os_name == '${ARENA_TOKEN}'", "variables are not allowed"),
        ("numpy=>2.1", "is not a requirement"),
        ("pip install numpy", "is not a requirement"),
    ],
)
def test_only_names_are_allowed(line, reason):
    with pytest.raises(SubmissionError, match=f"requirements.txt, line [23]: .*{reason}"):
        parse_requirements(f"six\n{line}\n".encode())


def test_what_pip_freeze_says_of_the_platform_is_left_out():
    frozen = b"grpcio==1.50\nPresident_Arena @ file:///x.whl\n-e git+ssh://127.0.0.1/x@1#egg=president_arena\nsix==1\n"
    requirements = parse_requirements(frozen)
    assert (requirements.wanted, len(requirements.provided)) == (("six==1",), 3)


@pytest.fixture
def wheels(tmp_path):
    make_wheel(tmp_path / "wheels", "deck", "1.0")
    make_wheel(tmp_path / "wheels", "tactics", "2.0", requires=["deck"])
    return tmp_path / "wheels"


class Index(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        trouble = self.server.error if self.path.endswith(self.server.ending) else None
        if isinstance(trouble, int):
            return self.send_error(trouble)
        if trouble == "slow":
            return time.sleep(3)
        if trouble == "cut":
            with self.send_head() as body:
                return self.wfile.write(body.read(100))
        return None if trouble == "dropped" else super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def index(tmp_path):
    """Serves each folder of `index.root` as a package's page."""
    root = tmp_path / "index"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Index, directory=root)) as server:
        server.root, server.paths, server.error, server.ending = root, [], None, ""
        server.url = f"http://arena:hunter2@127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["none", pytest.param("docker", marks=pytest.mark.docker)])
def test_versions_are_pinned_for_good(new_sandbox, wheels, kind):
    first = new_sandbox(kind, package_folder=str(wheels))
    built = build(first, {"bot.py": "import deck; print(deck.VERSION)", "requirements.txt": "tactics".encode("utf-16")})
    assert built.program.pins == ("deck==1.0", "tactics==2.0")
    first.uninstall(built.program.artifact)

    make_wheel(wheels, "deck", "9.0")
    later = new_sandbox(kind, package_folder=str(wheels))
    later.install(built.program, lambda: next(first.state_dir.parent.glob("*/artifact")))
    assert run_alone(later, built.program)[1] == "1.0\n"


@pytest.mark.slow
def test_no_package_runs_code_or_chooses_its_own_source(new_sandbox, index, tmp_path):
    ran = tmp_path / "ran"
    for folder in ("source", "elsewhere"):
        (index.root / folder).mkdir(parents=True)
        setup = {"source-1.0/setup.py": f"open({str(ran)!r}, 'w')", "source-1.0/PKG-INFO": "Name: source"}
        tar_of(index.root / folder / "source-1.0.tar.gz", setup)
    make_wheel(index.root / "sly", "sly", "1.0", requires=[f"source @ {index.url}/elsewhere/source-1.0.tar.gz"])

    with pytest.raises(SubmissionError, match="no wheel of source") as refusal:
        build(new_sandbox("none", package_index=index.url), {"bot.py": BOT, "requirements.txt": "sly"})
    assert not ran.exists()
    assert [path for path in index.paths if path.endswith(".tar.gz")] == []
    assert "Collecting sly" in refusal.value.log
    assert "hunter2" not in refusal.value.log and "127.0.0.1" not in refusal.value.log


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "trouble"),
    [
        *(("/", each) for each in (503, 401, "cut", "dropped")),
        *((".whl", each) for each in (503, 429, 404, "cut", "slow")),
    ],
)
def test_an_index_that_fails_is_our_fault(new_sandbox, index, ending, trouble):
    make_wheel(index.root / "deck", "deck", "1.0")
    index.ending, index.error = ending, trouble
    sandbox = new_sandbox("none", package_index=index.url, build_seconds=3 if trouble == "slow" else 600)
    with pytest.raises(PlatformError, match="Could not install the requirements") as failure:
        build(sandbox, {"bot.py": "import deck\n" + BOT, "requirements.txt": "deck"})
    assert "hunter2" not in str(failure.value)


@pytest.mark.slow
def test_a_misspelt_name_is_the_bots_fault(new_sandbox, index):
    with pytest.raises(SubmissionError, match="no wheel of nunpy"):
        build(new_sandbox("none", package_index=index.url), {"bot.py": BOT, "requirements.txt": "nunpy"})


@pytest.mark.slow
def test_requirements_have_a_size_limit(new_sandbox, wheels):
    make_wheel(wheels, "heavy", "1.0", {"heavy.bin": bytes(2 * MB)})
    sandbox = new_sandbox("none", package_folder=str(wheels), max_requirements_mb=1)
    with pytest.raises(SubmissionError, match="more than 1 MB"):
        build(sandbox, {"bot.py": BOT, "requirements.txt": "heavy"})


@pytest.mark.slow
def test_wheels_and_markers_are_chosen_for_the_image_and_not_the_host(wheels, tmp_path):
    for tag in ("cp312-cp312-manylinux2014_aarch64", "cp312-cp312-manylinux_2_39_aarch64", "py3-none-linux_x86_64"):
        make_wheel(wheels, "fast", "1.0", {"fast.txt": tag}, ["deck; platform_machine == 'aarch64'"], tag)
    target = TargetPlatform(Platform("linux", "arm64"), "3.12.1", glibc=36)
    installed = install_wheels(["fast"], tmp_path / "out", target, SandboxSettings(package_folder=str(wheels)))
    assert installed.pins == ("deck==1.0", "fast==1.0")
    assert (tmp_path / "out/fast.txt").read_text() == "cp312-cp312-manylinux2014_aarch64"


@pytest.mark.slow
def test_packages_for_another_python_are_not_run(new_sandbox, wheels, monkeypatch):
    make_wheel(wheels, "fast", "1.0", {"fast.so": "compiled"})
    sandbox = new_sandbox("none", package_folder=str(wheels))
    program = build(sandbox, {"bot.py": BOT, "requirements.txt": "fast"}).program
    sandbox.uninstall(program.artifact)
    monkeypatch.setattr("platform.python_version", lambda: "3.99.0")
    with pytest.raises(PlatformError, match=r"this machine has Python 3\.99"):
        sandbox.install(program, lambda: next(sandbox.state_dir.parent.glob("*/artifact")))


@pytest.mark.docker
def test_a_named_runtime(new_sandbox, wheels):
    sandbox = new_sandbox("docker", package_folder=str(wheels), runtimes={"heavy": {"packages": ["tactics==2.0"]}})
    source = "import arena_sdk, deck, os; print(deck.VERSION, os.path.exists(deck.__cached__))"
    assert printed(sandbox, {"bot.py": source, "bot.toml": "runtime = 'heavy'"}) == "1.0 True\n"
    with pytest.raises(SubmissionError, match=r"runtime torch, which this arena does not have\. It has: heavy"):
        build(sandbox, {"bot.py": source, "bot.toml": "runtime = 'torch'"})


@pytest.mark.docker
def test_a_50_mb_model_with_numpy_fits_the_default_limits(new_sandbox, tmp_path):
    repack_installed(tmp_path / "wheels", "numpy")
    model = io.BytesIO()
    np.save(model, np.random.default_rng(1).random((3200, 4096), dtype=np.float32))
    assert model.tell() >= 50 * MB
    source = BOT.replace("class", "import numpy\nW = numpy.load('model.npy')\nclass").replace(
        "[0]", "[int((W @ W[len(view.hand)]).argmax()) % len(view.legal_moves)]"
    )
    sandbox = new_sandbox("docker", package_folder=str(tmp_path / "wheels"))
    built = build(sandbox, {"bot.py": source, "model.npy": model.getvalue(), "requirements.txt": "numpy"})
    assert built.program.pins == (f"numpy=={np.__version__}",)
    record = match(sandbox, [built.program], move_ms=200, start_ms=10_000)
    assert record.replay.faults == (), record.logs[0].output
