"""Starts servers that cannot outlive the process that started them."""

import socket
import subprocess

from tests.support.waiting import wait_for

# The shell becomes the server. Its subshell waits for the pipe from us to close, which it does even if we are killed.
_TETHER = 'exec 3<&0; (read -r _ <&3; kill -s "$0" 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'


class Daemon:
    def __init__(self, command, log, last_signal="KILL", **options):
        self.log = log
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                ["sh", "-c", _TETHER, last_signal, *map(str, command)],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **options,
            )

    def wait_until(self, ready, seconds=180):
        def started():
            if not (found := ready()) and self.process.poll() is not None:
                raise ChildProcessError("It has ended.")
            return found

        try:
            wait_for(started, "it to start", seconds)
        except (ChildProcessError, TimeoutError) as error:
            self.kill()
            raise RuntimeError(f"It did not start:\n{self.log.read_text(errors='replace')[-4000:]}") from error

    def stop(self, signal_number, seconds=120):
        """Ask it to end, and return its exit status."""
        self.process.send_signal(signal_number)
        try:
            return self.process.wait(seconds)
        finally:
            self.kill()

    def kill(self):
        self.process.stdin.close()
        self.process.wait()


def free_ports(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
