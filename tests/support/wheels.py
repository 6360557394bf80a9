"""Wheels for tests of requirements.txt, so that none of them needs a real index."""

import zipfile
from importlib import metadata


def make_wheel(folder, name, version, files=None, requires=(), tag="py3-none-any"):
    """A wheel whose module `name` has a `VERSION`, unless `files` gives other contents."""
    folder.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    contents = {
        **(files or {f"{name}.py": f"VERSION = {version!r}\n"}),
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    path = folder / f"{name}-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for file, content in contents.items():
            wheel.writestr(file, content)
        wheel.writestr(f"{info}/RECORD", "".join(f"{file},,\n" for file in [*contents, f"{info}/RECORD"]))
    return path


def repack_installed(folder, name):
    """A wheel of a package that is installed here, such as numpy, without its own tests."""
    folder.mkdir(parents=True, exist_ok=True)
    package = metadata.distribution(name)
    tag = next(line[5:] for line in package.read_text("WHEEL").splitlines() if line.startswith("Tag: "))
    path = folder / f"{name.replace('-', '_')}-{package.version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for file in package.files:
            if {"..", "__pycache__", "tests"}.isdisjoint(file.parts):
                wheel.write(file.locate(), file.as_posix())
    return path
