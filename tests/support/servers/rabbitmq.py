"""A RabbitMQ broker of our own. It, its port mapper and its Erlang node listen on loopback alone."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from tests.support.servers.daemons import Daemon, free_ports, listening

# As docs/operating.md gives them.
_RIGHTS = {
    "server": {"configure": ".*", "write": ".*", "read": ".*"},
    "worker": {"configure": "^$", "write": "^$", "read": r"^arena\.jobs$"},
}


def rabbitmq_program():
    """Debian's command on the path is a wrapper that insists on the system's own node, so look behind it first."""
    return shutil.which("rabbitmq-server", path=f"/usr/lib/rabbitmq/bin{os.pathsep}{os.environ['PATH']}")


class RabbitMQ:
    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="arena-mq-"))
        self.port, self.tls_port, self._mapper_port, self._node_port = free_ports(4)
        self.certificate, self.key = self._folder / "certificate.pem", self._folder / "key.pem"
        password = secrets.token_hex(8)
        self.url, self.worker_url = (f"amqp://{user}:{password}@127.0.0.1:{self.port}/arena" for user in _RIGHTS)
        definitions = {
            "vhosts": [{"name": "arena"}],
            "users": [{"name": user, "password": password, "tags": ""} for user in _RIGHTS],
            "permissions": [{"user": user, "vhost": "arena", **rights} for user, rights in _RIGHTS.items()],
        }
        (self._folder / "definitions.json").write_text(json.dumps(definitions))
        (self._folder / "plugins").write_text("[].")
        (self._folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{self.port}\nload_definitions = {self._folder / 'definitions.json'}\n"
            f"listeners.ssl.1 = 127.0.0.1:{self.tls_port}\n"
            f"ssl_options.certfile = {self.certificate}\nssl_options.keyfile = {self.key}\n"
        )
        self._mapper = self.daemon = None
        try:
            self._certify()
            # Erlang would start a mapper that stays behind, unless one already has the port.
            mapper = ["epmd", "-address", "127.0.0.1", "-port", self._mapper_port]
            self._mapper = Daemon(mapper, self._folder / "log")
            self._mapper.wait_until(lambda: listening(self._mapper_port))
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        for daemon in (self.daemon, self._mapper):
            if daemon:
                daemon.kill()
        shutil.rmtree(self._folder, ignore_errors=True)

    def start(self):
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": self._folder,
            "LANG": "C.UTF-8",
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": self._mapper_port,
            "ERL_AFLAGS": "-kernel inet_dist_use_interface {127,0,0,1}",
            "RABBITMQ_NODENAME": "arena@localhost",
            "RABBITMQ_DIST_PORT": self._node_port,
            "RABBITMQ_CONF_ENV_FILE": self._folder / "absent",
            "RABBITMQ_CONFIG_FILE": self._folder / "rabbitmq.conf",
            "RABBITMQ_CONFIG_FILES": self._folder / "absent",
            "RABBITMQ_ADVANCED_CONFIG_FILE": self._folder / "absent.config",
            "RABBITMQ_ENABLED_PLUGINS_FILE": self._folder / "plugins",
            "RABBITMQ_MNESIA_BASE": self._folder / "data",
            "RABBITMQ_LOG_BASE": self._folder,
            "RABBITMQ_LOGS": "-",
            "RABBITMQ_SERVER_ERL_ARGS": "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none",
        }
        environment = {name: str(value) for name, value in environment.items()}
        self.daemon = Daemon([rabbitmq_program()], self._folder / "log", env=environment, cwd=self._folder)
        self.daemon.wait_until(lambda: listening(self.port) and listening(self.tls_port))

    def stop(self):
        self.daemon.stop(signal.SIGTERM)

    def _certify(self):
        """A certificate for the name localhost alone, which is its own authority."""
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
        files = ["-addext", "subjectAltName=DNS:localhost", "-out", self.certificate, "-keyout", self.key]
        subprocess.run([*request.split(), *files], check=True, capture_output=True)
