"""What tests need from the machine."""

import functools

import docker
import pytest


def missing(what):
    """Skip the test and say what it lacks. In CI that is a failure."""
    pytest.skip(f"needs {what}")


@functools.cache
def docker_problem():
    try:
        client = docker.from_env()
        client.ping()
        client.close()
    except (docker.errors.DockerException, OSError) as error:
        return str(error)
    return None
