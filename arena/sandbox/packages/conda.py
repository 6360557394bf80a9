"""Translates conda's lists of packages, which also hold C libraries, and Python itself, to names on a Python index."""

import re

import yaml

_LONGEST_YAML = 64 * 1024
# As `conda list --export` and environment.yml write it, or with spaces, as `conda list` and `pip list` do.
_SPECIFICATION = re.compile(
    r"(?:[\w/-]+::)?(?P<name>\w[\w.-]*)"
    r"(?:(?:==?| +)(?P<version>\d[\w.*+!]*)(?:(?:=| +)(?P<build>[\w.*+]+)(?: +[\w/-]+)?)?|(?P<range> *[<>!~=].*))?",
    re.ASCII,
)
_PYTHON_BUILD = re.compile(r"(.*_)?(np\d+)?py.*")
_NOT_ON_AN_INDEX = re.compile(
    r"_.*|lib(?!rosa$|cst$|clang$).*|python(_abi|\.app)?|pip|conda([_-].*)?|anaconda.*|navigator-updater|menuinst"
    r"|mamba|cuda.*|cudnn|cpuonly|pytorch-(cuda|mutex)|mkl([_-].*)?|intel-openmp|llvm-openmp|tbb|(open)?blas|numpy-base"
    r"|(ld_impl|gcc|gxx|binutils|sysroot)_.*|vc(\d+_runtime|omp\d+)?|vs\d+_runtime|ucrt|m2w64-.*|msys2-.*|xorg-.*"
    r"|bzip2|ca-certificates|expat|icu|ncurses|openssl|readline|sqlite|tk|xz|zlib|zstd|lz4-c|yaml|zeromq|pthread-stubs"
    r"|freetype|jpeg|openjpeg|lcms2|lerc|krb5|git|nodejs|cpython|fmt|gmp|mpc|mpfr|onednn|sleef|pybind11-abi"
)
_OTHER_NAMES = {
    "pytorch": "torch",
    "pytorch-cpu": "torch",
    "matplotlib-base": "matplotlib",
    "opencv": "opencv-python-headless",
    "py-opencv": "opencv-python-headless",
    "py-xgboost": "xgboost",
    "python-tzdata": "tzdata",
    "python-graphviz": "graphviz",
    "msgpack-python": "msgpack",
    "brotli-python": "brotli",
}


def is_conda_line(line: str) -> bool:
    """Whether a line of requirements.txt is in a form that conda writes, and pip would not take."""
    found = _SPECIFICATION.fullmatch(line)
    return bool(found and found["version"] and (found["build"] or "==" not in line))


def as_requirement(line: str) -> str | None:
    """The line as pip would write it, or None if it names no Python library."""
    if (found := _SPECIFICATION.fullmatch(line)) is None:
        return line
    name, version, build = found["name"].lower(), found["version"], found["build"]
    if build != "pypi_0" and (_NOT_ON_AN_INDEX.fullmatch(name) or (build and not _PYTHON_BUILD.fullmatch(build))):
        return None
    name = _OTHER_NAMES.get(name, name)
    if version is None:
        return name + (found["range"] or "")
    # To conda, numpy=2.1 means any 2.1.x.
    is_series = not build and "==" not in line and re.fullmatch(r"\d+(\.\d+)?|[\d.]+\*", version)
    return f"{name}=={version.rstrip('.*')}.*" if is_series else f"{name}=={version}"


def read_environment(text: str) -> tuple[list[str], list[str]]:
    """The lines of an environment.yml that are for conda, and those for pip. Raises `ValueError`."""
    # The scanner looks at every open bracket again for each word that follows.
    if len(text) > _LONGEST_YAML or sum(map(text.count, "[{")) > 100:
        raise ValueError("it is too long")
    try:
        # This loader makes only strings, lists and dicts, and copies nothing for an alias.
        document = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, OverflowError) as error:
        raise ValueError(f"it is not valid YAML: {getattr(error, 'problem', 'it is damaged')}") from None
    entries = document.get("dependencies") if isinstance(document, dict) else None
    if not isinstance(entries, list):
        return [], []
    for_pip = next((each["pip"] for each in entries if isinstance(each, dict) and "pip" in each), None)
    return _strings(entries), _strings(for_pip)


def _strings(values: object) -> list[str]:
    return [value for value in values if isinstance(value, str)] if isinstance(values, list) else []
