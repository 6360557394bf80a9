"""Celery keeps its state in globals, so the consumer here has a process of its own."""

import subprocess
import sys

import pytest

DECLINE_ONCE = """
import logging, sys
from arena.workers.remote.broker import Broker

logging.basicConfig()
broker, offers = Broker(sys.argv[1]), []

def take(job_id):
    if job_id == 987_654:
        offers.append(job_id)
        if len(offers) == 1:
            return False
        broker.stop()
    return True

broker.announce(987_654)
broker.consume(1, take, lambda connected: None)
print(len(offers))
"""


@pytest.mark.broker
def test_a_declined_job_is_offered_again_and_is_not_logged(rabbitmq):
    done = subprocess.run([sys.executable, "-c", DECLINE_ONCE, rabbitmq.url], capture_output=True, text=True)
    assert done.stdout == "2\n", done.stderr
    assert "Traceback" not in done.stderr and "reject" not in done.stderr.lower()
