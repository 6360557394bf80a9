import pytest


@pytest.fixture
def contest(local_contest):
    """These tests do not depend on the database, so SQLite alone will do."""
    return local_contest
