"""Images with this machine's Node.js or JDK, in place of those that a starter's Dockerfile would pull."""

import hashlib
import re
import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryFile

import docker

from tests.support.services import missing

_JDK_PARTS = ("bin", "conf", "lib", "release", "jmods/java.base.jmod")
_UNWANTED = re.compile(r"src\.zip|ct\.sym|classes_nocoops\.jsa")


def use_stand_in(folder, sandbox):
    """Point the Dockerfile of the starter in `folder` at a stand-in, which is kept for the next run."""
    dockerfile = (folder / "Dockerfile").read_text()
    argument = re.search(r"^ARG (NODE|JDK)=.*", dockerfile, re.MULTILINE)
    program = shutil.which("node" if argument[1] == "NODE" else "jlink") or missing("Node.js and a JDK")
    program = Path(program).resolve()
    key = hashlib.sha256(f"{program} {program.stat().st_mtime} {Path(__file__).read_text()}".encode()).hexdigest()
    image = f"arena-test/{argument[1].lower()}:{key[:12]}"
    if argument[1] == "JDK":
        paths = {f"opt/jdk/{part}": program.parents[1] / part for part in _JDK_PARTS}
    else:
        paths = {"usr/local/bin/node": program} | _rest_of_debians_node(program)
        dockerfile += "COPY --from=node /rest /usr\n" * (len(paths) > 1)
    with docker.from_env(timeout=300).api as api:
        if not api.images(image):
            _make(api, image, sandbox.runtimes.ensure(None), paths)
    (folder / "Dockerfile").write_text(dockerfile.replace(argument[0], f"ARG {argument[1]}={image}"))


def _rest_of_debians_node(program):
    """The official build is one file. Debian's keeps its code in libraries and scripts."""
    libraries = dict(re.findall(r"(\S+) => (/\S+)", subprocess.check_output(["ldd", program], text=True)))
    if not any(name.startswith("libnode") for name in libraries):
        return {}
    paths = {f"rest/lib/{name}": Path(path) for name, path in libraries.items()}
    return paths | {"rest/share/nodejs": program.parents[1] / "share/nodejs"}


def _make(api, image, base, paths):
    with TemporaryFile() as file:
        with tarfile.open(fileobj=file, mode="w", dereference=True) as archive:
            for name, path in paths.items():
                for each in path.rglob("*") if path.is_dir() else [path]:
                    if each.is_file() and not _UNWANTED.fullmatch(each.name):
                        archive.add(each, Path(name, each.relative_to(path)))
        file.seek(0)
        container = api.create_container(base, "true", network_disabled=True)
        try:
            api.put_archive(container, "/", file)
            api.commit(container, *image.split(":"), changes=["ENV PATH=/opt/jdk/bin:/usr/local/bin:/usr/bin:/bin"])
        finally:
            api.remove_container(container)
