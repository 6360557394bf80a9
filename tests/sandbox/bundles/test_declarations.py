"""Packages as pip, conda, uv, Poetry and Pipenv list them."""

import pytest

from arena.records.errors import SubmissionError
from arena.sandbox.bundles.plan import read_plan
from arena.sandbox.packages.target import TargetPlatform
from tests.sandbox.running import build
from tests.sandbox.uploads import BOT
from tests.support.wheels import make_wheel

HASH = f"--hash=sha256:{'0' * 64}"
PYTHON = TargetPlatform.host().series
CONDA_EXPORT = """\
List of packages in environment: "/opt/conda"
# platform: linux-64
_libgcc_mutex=0.1=main
libffi=3.4.4=h6a678d5_1
numpy=2.1.3=py311h08b1b3b_0
pcre2=10.42=hebb0a14_1
python=3.11.9=h955ad1f_0
pytorch=2.5.1=py3.11_cpu_0
rich=14.0.0=pypi_0
"""
ENVIRONMENT = """\
name: cards
channels: [conda-forge]
dependencies:
  - python=3.12
  - conda-forge::numpy=2.1  # maths
  - scipy >=1.14
  - pip
  - pip:
      - rich==14.0
"""
POETRY = """\
[tool.poetry.dependencies]
python = "^3.12"
a = "^1.2.3"
b = "^0.2"
c = "~1.2"
d = "*"
e = {version = "1.0", extras = ["x"], platform = "linux"}
f = [{version = "<2", python = "<3.10"}, {version = ">=2, <3", python = "^3.10"}]
g = {version = "1", optional = true}
[tool.poetry.group.dev.dependencies]
pytest = "*"
"""
INLINE = '# /// script\n# requires-python = ">=3.11"\n# dependencies = [\n#   "rich<15",\n# ]\n# ///\n'


def project(*lines):
    return f"[project]\ndependencies = {list(lines)}\n[dependency-groups]\ndev = ['pytest']\n"


def listing(text):
    return {"requirements.txt": text}


@pytest.mark.parametrize(
    ("files", "wanted", "warned"),
    [
        (listing(f"-e .\na==1 \\\n    {HASH} \\\n    {HASH}\n    # via fox\n"), ["a==1"], "hashes were dropped"),
        (listing("a==1 \\\n" + f"    {HASH} \\\n" * 5000), ["a==1"], "hashes were dropped"),
        (listing("a @ file:///C:/b/a_17/work\nmkl-fft @ file:///croot/x"), ["a"], "installed by name"),
        (listing("a @ file:///tmp/dist/a-1.2-py3-none-any.whl#sha256=00"), ["a==1.2"], "installed by name"),
        (listing("-i https://pypi.org/simple\na==1"), ["a==1"], "ignored `-i https://pypi.org/simple`"),
        (
            listing("--extra-index-url https://download.pytorch.org/whl/cpu\ntorch==2.8+cpu"),
            ["torch==2.8"],
            "stands in",
        ),
        (listing("Package    Version\n---------- -------\nnumpy      2.1.3\n"), ["numpy==2.1.3"], None),
        (listing(CONDA_EXPORT), ["numpy==2.1.3", "torch==2.5.1", "rich==14.0.0"], "libffi, pcre2, python."),
        (listing("numpy=2.1\nrandom\npython>=3"), ["numpy==2.1.*"], "part of Python: random, python."),
        (
            listing("-r lists/base.txt") | {"lists/base.txt": "-r ../requirements.txt\n-rmore\na", "lists/more": "b"},
            ["b", "a"],
            None,
        ),
        (listing("a") | {"pyproject.toml": project("b")}, ["a"], None),
        ({"pyproject.toml": project("numpy (>=2,<3)", "president-arena")}, ["numpy<3,>=2"], None),
        (
            {"pyproject.toml": project("a", "b") + "[tool.uv.sources]\nb = {path = '../b'}"},
            ["a"],
            "`b @ ../b`, which is a path",
        ),
        ({"pyproject.toml": project("b"), "bot.py": INLINE + BOT}, ["rich<15"], None),
        ({"pyproject.toml": project("torch"), "bot.toml": "runtime = 'torch'"}, [], None),
        (
            {"pyproject.toml": "[tool.ruff]", "environment.yml": ENVIRONMENT},
            ["numpy==2.1.*", "scipy>=1.14", "rich==14.0"],
            "python, pip",
        ),
        ({"Pipfile": "[packages]\na = '*'\nb = {version = '==2', extras = ['x']}"}, ["a", "b[x]==2"], None),
        ({"pyproject.toml": "[project"}, [], "No packages were read from pyproject.toml"),
        ({"environment.yml": "dependencies: ["}, [], "it is not valid YAML"),
        (
            {"pyproject.toml": POETRY},
            [
                *("a<2,>=1.2.3", "b<0.3,>=0.2", "c<1.3,>=1.2", "d", 'e[x]==1.0; sys_platform == "linux"'),
                *('f<2; python_version < "3.10"', 'f<3,>=2; python_version >= "3.10" and python_version < "4"'),
            ],
            None,
        ),
    ],
)
def test_what_each_tool_writes(packer, files, wanted, warned):
    warnings = packer.pack({"bot.py": BOT} | files).warnings
    assert list(read_plan(packer.bundle).direct.requirements.wanted) == wanted
    assert warned in " ".join(warnings) if warned else warnings == ()


@pytest.fixture
def install(new_sandbox, tmp_path):
    """Builds a bot, and gives its pins and its warnings."""
    for version in ("1.0", "2.0"):
        make_wheel(tmp_path / "wheels", "deck", version)
    make_wheel(tmp_path / "wheels", "tray", "1.0", tag="py3-none-win_amd64")
    sandbox = new_sandbox("none", package_folder=str(tmp_path / "wheels"))

    def install(files, imports="deck"):
        built = build(sandbox, {"bot.py": f"import {imports}\n{BOT}"} | files)
        return built.program.pins, list(built.warnings)

    return install


@pytest.mark.slow
def test_packages_for_other_systems_are_skipped(install):
    pins, warnings = install(listing("colorama; sys_platform == 'win32'\ndeck\npywin32==306\ntray==1.0"))
    skipped = "requirements.txt: skipped what is for another system than Linux:"
    assert pins == ("deck==2.0",)
    assert warnings == [f'{skipped} `colorama; sys_platform == "win32"`, `pywin32==306`.', f"{skipped} `tray==1.0`."]


@pytest.mark.slow
def test_a_line_for_another_python_is_named(install):
    pins, warnings = install(listing(f"deck==1.0; python_version > '{PYTHON}'"))
    assert pins == ()
    assert f'skipped `deck==1.0; python_version > "{PYTHON}"`, since the arena has Python {PYTHON}.' in warnings[0]
    both = f"deck==1.0; python_version <= '{PYTHON}'\ndeck==2.0; python_version > '{PYTHON}'"
    assert install(listing(both)) == (("deck==1.0",), [])


@pytest.mark.slow
def test_what_only_conda_has_is_skipped_unless_the_bot_imports_it(install):
    frozen = listing("deck @ file:///croot/deck/work\nshoe @ file:///croot/shoe/work")
    pins, warnings = install(frozen)
    assert pins == ("deck==2.0",) and "skipped `shoe`, since the arena's index has no wheel" in warnings[1]
    with pytest.raises(SubmissionError, match=f"no wheel of shoe for Python {PYTHON}") as refusal:
        install(frozen, imports="shoe")
    assert "installed by name" in refusal.value.warnings[0]


@pytest.mark.slow
def test_a_lock_file_chooses_the_versions_if_they_fit(install):
    lock = '[[package]]\nname = "pytest"\nversion = "8.0"\n\n[[package]]\nname = "deck"\nversion = "1.0"\n'
    assert install({"pyproject.toml": project("deck"), "uv.lock": lock}) == (("deck==1.0",), [])
    pins, [warning] = install({"pyproject.toml": project("deck"), "poetry.lock": lock.replace("1.0", "3.0")})
    assert pins == ("deck==2.0",) and "locked versions do not fit" in warning


@pytest.mark.slow
def test_a_bot_that_needs_none_of_its_projects_packages_plays_without_them(install):
    pins, [warning] = install({"pyproject.toml": project("nunpy")}, imports="json")
    assert pins == () and "nothing was installed" in warning


def test_a_condition_without_meaning(install):
    with pytest.raises(SubmissionError, match="has no meaning"):
        install(listing("deck; python_version ~= 'x'"))
