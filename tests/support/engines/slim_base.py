"""A stand-in for the official slim Python image: this interpreter, with ordinary file modes and no bytecode.

Like that image it has no libgomp where programs look. This machine's is in /var/cache.
"""

import secrets
import stat
import tarfile
import tempfile
from contextlib import closing, contextmanager, suppress

import docker

from arena.sandbox.containers import offline_base
from arena.sandbox.containers.layers import Layer


class _SourcesOnly(Layer):
    def add_module(self, path, source):
        self.add_file(path, source)

    def add_file(self, path, source):
        super().add_file(path.replace("/usr/local/lib/libgomp", "/var/cache/libgomp"), source)


@contextmanager
def slim_base(name, add=lambda layer: None, environment=()):
    """Make the image `name`, with what `add` puts in its layer. It goes afterwards, with all that is made from it."""
    token = secrets.token_hex(6)
    label = f"president-arena.test={token}"
    with closing(docker.from_env(timeout=600).api) as api:
        with tempfile.TemporaryFile() as packed, tempfile.TemporaryFile() as ordinary:
            layer = _SourcesOnly(packed)
            offline_base.pack_base(layer)
            layer.add_bytes("/etc/stand-in", token.encode())  # So that no engine has the layer already.
            add(layer)
            layer.chunks()
            _with_ordinary_modes(packed, ordinary)
            changes = [f"LABEL {label}", *(f"ENV {each}" for each in (*offline_base.ENVIRONMENT, *environment))]
            answer = api.import_image_from_data(ordinary, *name.rsplit(":", 1), changes)
            assert "sha256:" in answer, answer
        try:
            yield name
        finally:
            for container in api.containers(all=True, quiet=True, filters={"label": label}):
                with suppress(docker.errors.APIError):
                    api.remove_container(container, force=True, v=True)
            _remove_images(api, label)


def _remove_images(api, label):
    """Children go before their parents. The engine lists by age in whole seconds, which does not give that order."""
    while images := api.images(all=True, filters={"label": label}):
        for image in {image["Id"] for image in images} - {image["ParentId"] for image in images}:
            with suppress(docker.errors.NotFound):
                api.remove_image(image, force=True)


def _with_ordinary_modes(source, destination):
    with tarfile.open(fileobj=source) as old, tarfile.open(fileobj=destination, mode="w") as new:
        for member in old:
            member.gid, member.mode = 0, member.mode | (member.mode & stat.S_IRWXO) << 3
            new.addfile(member, old.extractfile(member) if member.isfile() else None)
    destination.seek(0)
