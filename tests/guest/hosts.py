"""`make test-hosts`: runs the doctor, a match and the verdicts on each kind of host, and prints a table of the results.

python -m tests.guest.hosts [HOST...]

It needs root on Debian, with mmdebstrap, qemu-system-x86, wine and micromamba. All that it builds is in build/guest.
"""

import json
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

from arena.sandbox.containers.runtimes import packed_base_name
from tests.guest.exercise import EXPECTED
from tests.guest.machine import FOLDER, PROJECT, PYTHON, build, running_guest

ROOTLESS_DOCKER = """
mkdir -p .config/docker
echo '{"iptables": false, "bridge": "none", "features": {"containerd-snapshotter": true}}' > .config/docker/daemon.json
systemd-run --user --collect --unit=engine -p Delegate=yes -E PATH=/usr/bin:/usr/sbin \\
    /usr/share/docker.io/contrib/dockerd-rootless.sh
"""
PODMAN = "systemd-run --user --collect --unit=engine -p Delegate=yes podman system service --time=0"
WAIT_FOR_ENGINE = "until docker -H {} images; do systemctl --user is-active engine || exit 1; sleep 5; done"
MAKE_BASE = "from arena.service.home import Home; Home.default().open_sandbox('docker').runtimes.ensure(None)"


def inside(guest, name, engine="unix:///run/docker.sock", settings=""):
    """A function that runs Python in the guest, as a user with an arena of this name."""
    guest.must("teacher", f"mkdir -p {name} && cat > {name}/arena.toml", input=settings.encode())
    environment = f"ARENA_OFFLINE=1 ARENA_HOME=~/{name} DOCKER_HOST={engine}"
    return lambda *words: guest.run("teacher", f"cd /opt/arena && {environment} {PYTHON} {shlex.join(words)}")


def outside(python, name, engine, settings="", **variables):
    """The same on this machine."""
    home = FOLDER / "homes" / name
    home.mkdir(parents=True, exist_ok=True)
    (home / "arena.toml").write_text(settings)
    environment = os.environ | {"ARENA_OFFLINE": "1", "ARENA_HOME": str(home), "DOCKER_HOST": engine, **variables}
    run = partial(subprocess.run, cwd=PROJECT, env=environment, input=b"", capture_output=True)
    return lambda *words: run([*python, *words])


@contextmanager
def docker(guest):
    guest.must("root", "systemctl start docker")
    yield inside(guest, "docker")


@contextmanager
def gvisor(guest):
    guest.must("root", "systemctl start docker")
    yield inside(guest, "gvisor", settings="sandbox.container_runtime = 'runsc'")


@contextmanager
def users_engine(name, start, socket, guest):
    address = f"unix:///run/user/1000/{socket}"
    guest.must("teacher", start)
    try:
        guest.must("teacher", WAIT_FOR_ENGINE.format(address))
        yield inside(guest, name, address)
    finally:
        guest.run("teacher", "systemctl --user stop engine")


@contextmanager
def remote(guest):
    guest.must("root", "systemctl start docker")
    with guest.engine_address() as address:
        yield outside([sys.executable], "remote", address)


@contextmanager
def wine(guest):
    windows = FOLDER / "wine"
    build("build-windows.sh", windows)
    variables = {"WINEPREFIX": f"{windows}/prefix", "WINEDEBUG": "-all", "WINEPATH": f"Z:{windows}/python/Library/bin"}
    guest.must("root", "systemctl start docker")
    with guest.engine_address() as address:
        # Windows would pull its base image, and the guest has no registry.
        outside([sys.executable], "remote", address)("-c", MAKE_BASE).check_returncode()
        settings = f"sandbox.base_image = '{packed_base_name()}'"
        try:
            yield outside(["wine", windows / "python/python.exe"], "wine", address, settings, **variables)
        finally:
            subprocess.run(["wineserver", "--kill"], env=os.environ | variables)


HOSTS = {
    "docker": docker,
    "gvisor": gvisor,
    "rootless": partial(users_engine, "rootless", ROOTLESS_DOCKER, "docker.sock"),
    "podman": partial(users_engine, "podman", PODMAN, "podman/podman.sock"),
    "remote": remote,
    "wine": wine,
}


def printed(done):
    """The JSON that a run ended with."""
    sys.stderr.write(done.stderr.decode(errors="replace"))
    try:
        return json.loads(done.stdout)
    except ValueError:
        return None


def examine(run):
    """The cells of a host's row, and whether all is well."""
    if not (report := printed(run("-m", "arena", "doctor", "--json"))):
        return ["", "FAILED to run"], False
    engine = f"{report['engine']}, cgroup v{report['cgroup']}, {report['container_runtime']}"
    lacking = [f"{check['name']} ({check['found']})" for check in report["checks"] if not check["holds"]]
    doctor = ("holds" if report["isolated"] else "FAILED") + (f", but for {', '.join(lacking)}" if lacking else "")
    found = printed(run("-m", "tests.guest.exercise")) or {}
    wrong = [f"{trial}: {found.get(trial)}" for trial, expected in EXPECTED.items() if found.get(trial) != expected]
    cells = [engine, doctor, f"FAILED: {'; '.join(wrong)}" if wrong else "all right"]
    return cells, report["isolated"] and not wrong


def main(names):
    print("| Host | Engine | The doctor | The match and the verdicts |\n|---|---|---|---|", flush=True)
    all_well = True
    with running_guest() as guest:
        guest.copy_the_checkout()
        for name in names:
            with HOSTS[name](guest) as run:
                cells, well = examine(run)
            print("|", " | ".join([name, *cells]), "|", flush=True)
            all_well &= well
    return all_well


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(HOSTS):
        sys.exit(f"{__doc__}\nThe hosts are: {', '.join(HOSTS)}.")
    sys.exit(not main(sys.argv[1:] or HOSTS))
