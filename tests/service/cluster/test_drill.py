import pytest

from tests.support.drills.outages import drill
from tests.support.servers.postgres import postgres_programs
from tests.support.servers.rabbitmq import rabbitmq_program
from tests.support.services import missing


@pytest.mark.docker
@pytest.mark.postgres
@pytest.mark.broker
@pytest.mark.timeout(900)
def test_every_match_is_rated_once_through_four_failures(tmp_path):
    if not (postgres_programs() and rabbitmq_program()):
        missing("PostgreSQL and RabbitMQ (apt install postgresql rabbitmq-server)")
    assert drill(tmp_path, matches=8, lease_seconds=6, outage_seconds=0) == []
