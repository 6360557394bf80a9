"""A Debian guest under qemu, which reaches no network and is reached only from loopback.

`python -m tests.guest.machine` keeps it running until Ctrl-C. The checks then use it, and need not boot it each time.
"""

import os
import subprocess
import sys
import time
import tomllib
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.servers.daemons import Daemon, free_ports, listening

HERE = Path(__file__).parent
PROJECT = HERE.parents[1]
FOLDER = Path(os.environ.get("ARENA_GUEST", PROJECT / "build/guest"))
PYTHON = "/opt/venv/bin/python"

_COPIED = ("arena", "sdk/python", "example_bots", "tests/guest", "tests/sandbox", "tests/referee/bots")
_BOOT_SECONDS = 1800


class Guest:
    def __init__(self, port):
        self.port = port

    def ssh(self, user, *options):
        settings = ("StrictHostKeyChecking=no", f"UserKnownHostsFile={os.devnull}", "LogLevel=ERROR", "BatchMode=yes")
        words = ["ssh", "-F", os.devnull, "-i", FOLDER / "key", "-p", self.port, *(f"-o{each}" for each in settings)]
        return [*map(str, words), *options, f"{user}@127.0.0.1"]

    def run(self, user, script, **options):
        # Signing in takes seconds under emulation, so commands share a connection.
        shared = ("-oControlMaster=auto", f"-oControlPath=/tmp/arena-guest-{self.port}-%r", "-oControlPersist=10m")
        return subprocess.run([*self.ssh(user, *shared), script], capture_output=True, **options)

    def must(self, user, script, **options):
        done = self.run(user, script, **options)
        assert done.returncode == 0, (script, done.stdout, done.stderr)

    def answers(self):
        return self.run("root", "true").returncode == 0

    def copy_the_checkout(self):
        """Files keep their times, so the guest compiles again only those that have changed."""
        tar = subprocess.check_output(["tar", "--exclude=__pycache__", "-c", *_COPIED], cwd=PROJECT)
        self.must("teacher", "tar -xC /opt/arena", input=tar)

    @contextmanager
    def engine_address(self):
        """The guest's Docker engine, as a DOCKER_HOST for this machine."""
        (port,) = free_ports(1)
        forward = self.ssh("teacher", "-N", "-L", f"127.0.0.1:{port}:/run/docker.sock")
        tunnel = Daemon(forward, FOLDER / "tunnel.log")
        try:
            tunnel.wait_until(lambda: listening(port))
            yield f"tcp://127.0.0.1:{port}"
        finally:
            tunnel.kill()


def recipe(script):
    dependencies = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return f"{sorted(set(dependencies))}\n{(HERE / script).read_text('utf-8')}"


def build(script, folder):
    """Run a script of this folder, unless it has been run as it is now, for the same dependencies."""
    note = folder / "built-from"
    if not note.exists() or note.read_text("utf-8") != recipe(script):
        print(f"Running {script}, which takes some minutes.", file=sys.stderr)
        note.unlink(missing_ok=True)
        subprocess.run([HERE / script, folder, PROJECT, sys.executable], stdout=sys.stderr, check=True)
        note.write_text(recipe(script), "utf-8")


@contextmanager
def running_guest():
    noted = FOLDER / "port"
    if noted.exists() and (guest := Guest(int(noted.read_text()))).answers():
        yield guest
        return
    build("build.sh", FOLDER)
    guest = Guest(*free_ports(1))
    qemu = Daemon(_qemu(guest.port), FOLDER / "console.log", cwd=FOLDER)
    try:
        qemu.wait_until(lambda: time.sleep(2) or guest.answers(), _BOOT_SECONDS)
        noted.write_text(str(guest.port))
        yield guest
    finally:
        noted.unlink(missing_ok=True)
        guest.run("root", "systemctl poweroff")
        with suppress(subprocess.TimeoutExpired):
            qemu.process.wait(300)
        qemu.kill()


def _qemu(port):
    return [
        *("qemu-system-x86_64", "-machine", "q35", "-accel", "tcg", "-cpu", "Nehalem", "-smp", 1, "-m", 3072),
        *("-display", "none", "-monitor", "none", "-serial", "stdio", "-no-reboot"),
        *("-kernel", "vmlinuz", "-initrd", "initrd"),
        *("-append", "root=/dev/vda rw console=ttyS0 net.ifnames=0 mitigations=off quiet"),
        *("-drive", "file=disk.img,format=raw,if=virtio,cache=unsafe"),
        *("-nic", f"user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:{port}-:22"),
    ]


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), running_guest() as started:
        print("The guest is up:", *started.ssh("teacher"))
        while True:
            time.sleep(3600)
