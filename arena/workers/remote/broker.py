"""Celery's part: it tells a free worker which job to ask the server for.

A message holds a job's id and nothing else, so the broker never sees a seed, a bot or a result.
"""

import logging
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from arena.records.errors import ArenaError, PlatformError
from arena.workers.remote.messages import LARGEST_JOB_ID

try:
    from amqp.exceptions import AMQPError, MessageNacked
    from celery import Celery, bootsteps
    from celery.exceptions import Reject
    from celery.worker import state
    from kombu.entity import Exchange, Queue
    from kombu.exceptions import KombuError
except ImportError as error:
    raise ArenaError("Workers on other hosts need the cluster extra: pip install 'president-arena[cluster]'") from error

QUEUE = "arena.jobs"
_TASK = "arena.job"
_TIMEOUT_SECONDS = 10
_WAKE_SECONDS = 0.5
_FAILURES = (OSError, AMQPError, KombuError, MessageNacked)


class BrokerError(PlatformError):
    public_cause = "The server cannot reach its workers."


class Broker:
    def __init__(self, url: str) -> None:
        self._address = _address(url)
        self._app = Celery("arena", set_as_current=False, fixups=[])
        self._app.conf.update(
            broker_read_url=url,
            broker_write_url=url,
            broker_use_ssl=_tls(url),
            broker_connection_timeout=_TIMEOUT_SECONDS,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_channel_error_retry=True,
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
            task_acks_late=True,
            # The server declares the queue, so a worker's account needs no right but to read it.
            task_queues=[Queue(QUEUE, Exchange(""), QUEUE, no_declare=True)],
            task_default_queue=QUEUE,
            worker_prefetch_multiplier=1,
            worker_enable_prefetch_count_reduction=False,
            # Whoever can write to the broker could otherwise inspect and stop every worker.
            worker_enable_remote_control=False,
        )
        self._connection: Any = None

    def check(self) -> None:
        """Raise `PlatformError` unless the broker lets us in."""
        with self._connected():
            self.close()

    def declare(self) -> None:
        with self._connected() as connection:
            Queue(QUEUE, durable=True).queue_declare(channel=connection.default_channel)

    def announce(self, job_id: int) -> None:
        """Returns once the broker has stored the message."""
        self.declare()
        with self._connected() as connection:
            self._app.send_task(
                _TASK, (job_id,), connection=connection, retry=False, declare=[], confirm_timeout=_TIMEOUT_SECONDS
            )

    def consume(self, slots: int, take: Callable[[int], bool], on_connection: Callable[[bool], None]) -> None:
        """Call `take` for each message, on up to `slots` threads, until `stop`. It lasts through the broker's restarts.

        A message is acknowledged after `take` returns, and goes back in the queue if it returns False.
        """

        def job(job_id: object) -> None:
            if type(job_id) is int and 0 < job_id <= LARGEST_JOB_ID and not take(job_id):
                raise Reject(requeue=True)

        class Connected(bootsteps.StartStopStep):  # type: ignore[misc]
            requires = ("celery.worker.consumer.tasks:Tasks",)

            def start(self, consumer: Any) -> None:
                # An idle loop would otherwise sleep for seconds before it saw `stop`.
                consumer.timer.call_repeatedly(_WAKE_SECONDS, lambda: None)
                on_connection(True)

            def stop(self, consumer: Any) -> None:
                on_connection(False)

        self._app.task(job, name=_TASK, shared=False)
        for built_in in set(self._app.tasks) - {_TASK}:
            self._app.tasks.unregister(built_in)
        self._app.steps["consumer"].add(Connected)
        # The pool's threads look the task up in the default app.
        self._app.set_default()
        # After a lost connection the message comes again, and the server says that its job is done.
        logging.getLogger("celery.worker.request").addFilter(lambda entry: "Couldn't ack" not in str(entry.msg))
        # Declining a job is routine, but Celery logs it as a warning with a traceback.
        logging.getLogger("celery.app.trace").addFilter(_is_not_a_decline)
        quiet = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
        self._app.WorkController(pool_cls="threads", concurrency=slots, **quiet).start()

    def stop(self) -> None:
        """Make `consume` take no more, and return once the calls of `take` have. Safe in a signal handler."""
        state.should_stop = 0

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            with suppress(*_FAILURES):
                connection.release()

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        try:
            if self._connection is None:
                timeouts = {"read_timeout": _TIMEOUT_SECONDS, "write_timeout": _TIMEOUT_SECONDS}
                options = {"confirm_publish": True, "max_retries": 0, **timeouts}
                # Nothing reads this connection between messages, so it could not answer heartbeats.
                self._connection = self._app.connection_for_write(heartbeat=0, transport_options=options)
                self._connection.connect()
            yield self._connection
        except _FAILURES as error:
            if self._connection is not None:
                self._connection.collect(socket_timeout=1)
                self._connection = None
            raise BrokerError(f"The broker at {self._address} cannot be used: {error}") from error


def _is_not_a_decline(entry: logging.LogRecord) -> bool:
    return getattr(entry, "data", {}).get("description") != "rejected"


def _address(url: str) -> str:
    """The URL without its password."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("amqp", "amqps") and parts.hostname and parts.port != 0 and "@" not in parts.path:
            return parts.netloc.rpartition("@")[2]
    raise ArenaError(
        "The broker's URL must look like amqps://user:password@host:5671/vhost, or amqp:// without TLS. "
        "Write any / ? # or @ in the password as %2F %3F %23 or %40."
    )


def _tls(url: str) -> dict[str, Any] | None:
    """Left alone, the library would encrypt but accept any certificate. SSL_CERT_FILE names a private authority."""
    parts = urlsplit(url)
    return {"cert_reqs": ssl.CERT_REQUIRED, "server_hostname": parts.hostname} if parts.scheme == "amqps" else None
