"""Notices where the packages that were installed do not fit the bot's code."""

from collections.abc import Collection
from pathlib import Path

from packaging.version import InvalidVersion, Version

from arena.sandbox.bundles.contents import listed

_IN_EVERY_SANDBOX = frozenset({"grpc", "google", "typing_extensions"})
# From this release on it reads ORT_INTRA_OP_NUM_THREADS, which every bot is given.
_QUIET_ONNXRUNTIME = Version("1.29")


def unmet_imports(imports: Collection[str], packages: Path) -> list[str]:
    """Without Docker a bot also finds its author's own packages, so it would pass a check and fail in the arena."""
    installed = {path.name.partition(".")[0] for path in packages.glob("*")}
    if not (unmet := sorted(set(imports) - installed - _IN_EVERY_SANDBOX)):
        return []
    return [
        f"The bot imports {listed(unmet)}, which is neither among its files nor among the packages installed for it. "
        "Name each package in requirements.txt."
    ]


def spinning_threads(pins: Collection[str]) -> list[str]:
    """For a bot that does not itself say how many threads to start."""
    for name, _, version in (pin.partition("==") for pin in pins):
        if name in ("onnxruntime", "onnxruntime-gpu") and _is_older(version, _QUIET_ONNXRUNTIME):
            return [
                f"{name} {version} keeps idle threads spinning, and the bot's clock is charged for them. Ask for "
                f"{name}>={_QUIET_ONNXRUNTIME}, or add `options = onnxruntime.SessionOptions(); "
                "options.intra_op_num_threads = 1` and call `InferenceSession(path, options)`."
            ]
    return []


def _is_older(version: str, than: Version) -> bool:
    try:
        return Version(version) < than
    except InvalidVersion:
        return False
