import pytest

from arena_sdk import native
from tests.support.services import missing


def native_engine():
    return native.engine() or missing("the native engine, which `make native` builds")


@pytest.fixture(params=["python", "native"])
def either_engine(request, monkeypatch):
    """Runs a test without the native engine, and with it."""
    if request.param == "python":
        monkeypatch.setenv("ARENA_NATIVE", "0")
    else:
        native_engine()
    return request.param
