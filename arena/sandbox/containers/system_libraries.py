"""Gives a bot the shared libraries that any Linux is expected to have, whichever base image it runs on.

The official slim image lacks some, such as the libgomp that LightGBM loads. They are fetched only when something
needs them, so that no other bot depends on Debian's servers.
"""

import json

from arena.records.errors import PlatformError
from arena.sandbox.containers.image_maker import ImageMaker

PACKAGES = {
    "libstdc++.so.6": "libstdc++6",
    "libgcc_s.so.1": "libgcc-s1",
    "libgomp.so.1": "libgomp1",
    "libatomic.so.1": "libatomic1",
    "libz.so.1": "zlib1g",
    "libexpat.so.1": "libexpat1",
}
"""Each library beside the C library's own, and the Debian package that has it."""

_ASK_MISSING = f"""
import ctypes, json
missing = []
for name in {list(PACKAGES)!r}:
    try:
        ctypes.CDLL(name)
    except OSError:
        missing.append(name)
print(json.dumps(missing))
"""


def missing_from(maker: ImageMaker, image: str) -> list[str]:
    return list(json.loads(maker.ask_python(image, _ASK_MISSING)))


def install(maker: ImageMaker, parent: str, name: str, libraries: list[str], *, offline: bool) -> None:
    """Make the image `name`, which is `parent` with these libraries."""
    packages = " ".join(PACKAGES[library] for library in libraries)
    script = f"apt-get update -qq && apt-get install -qq --no-install-recommends {packages} && apt-get clean"
    try:
        if offline:
            raise PlatformError("ARENA_OFFLINE is set")
        maker.extend_by_script(parent, script, name)
    except PlatformError as error:
        raise PlatformError(
            f"The base image lacks {' and '.join(libraries)}, and adding it failed: {error}. Install {packages} in the "
            "image that base_image names, or on this host if the base is the packed one."
        ) from error
