"""This machine's engine behind TCP, TLS or ssh, on loopback. Each gives the environment that reaches it that way."""

import getpass
import os
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import docker

from tests.support.servers.daemons import Daemon, free_ports, listening
from tests.support.services import missing


@contextmanager
def over_tcp(folder):
    with _socat(folder, "TCP-LISTEN") as port:
        yield {"DOCKER_HOST": f"tcp://127.0.0.1:{port}"}


@contextmanager
def over_tls(folder):
    """One certificate is the authority's, the server's and the client's."""
    key, cert = folder / "key.pem", folder / "cert.pem"
    names = ["-subj", "/CN=engine", "-addext", "subjectAltName=IP:127.0.0.1"]
    kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    _run(_program("openssl"), "req", "-x509", *kind, *names, "-keyout", key, "-out", cert)
    shutil.copy(cert, folder / "ca.pem")
    with _socat(folder, "OPENSSL-LISTEN", f"cert={cert}", f"key={key}", f"cafile={cert}", "verify=1") as port:
        yield {"DOCKER_HOST": f"tcp://127.0.0.1:{port}", "DOCKER_TLS_VERIFY": "1", "DOCKER_CERT_PATH": str(folder)}


@contextmanager
def over_ssh(folder):
    (port,), key = free_ports(1), folder / "key"
    _run(_program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key)
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    server = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": key,
        "AuthorizedKeysFile": f"{key}.pub",
        "AuthenticationMethods": "publickey",
        "StrictModes": "no",
        "PidFile": "none",
        "SetEnv": f"PATH={Path(_program('docker')).parent} DOCKER_HOST=unix://{_engine_socket()}",
    }
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {key.with_suffix('.pub').read_text()}")
    client = {"IdentityFile": key, "UserKnownHostsFile": folder / "known_hosts", "KexAlgorithms": "curve25519-sha256"}
    for name, options in (("sshd_config", server), ("ssh_config", client)):
        (folder / name).write_text("".join(f"{option} {value}\n" for option, value in options.items()))
    # ssh finds its settings through the password file, so only a wrapper can keep it from the user's own.
    wrapper = shlex.join([_program("ssh"), "-F", str(folder / "ssh_config")])
    (folder / "ssh").write_text(f'#!/bin/sh\nexec {wrapper} "$@"\n')
    (folder / "ssh").chmod(0o755)
    with _serving([_program("sshd"), "-D", "-e", "-f", folder / "sshd_config"], folder, port):
        yield {"DOCKER_HOST": f"ssh://{getpass.getuser()}@127.0.0.1:{port}", "PATH": f"{folder}:{os.environ['PATH']}"}


@contextmanager
def _socat(folder, kind, *options):
    (port,) = free_ports(1)
    listen = ",".join([f"{kind}:{port}", "bind=127.0.0.1", "fork", "nodelay", "backlog=64", *options])
    with _serving([_program("socat"), listen, f"UNIX-CONNECT:{_engine_socket()}"], folder, port):
        yield port


@contextmanager
def _serving(command, folder, port):
    server = Daemon(command, folder / "log")
    try:
        server.wait_until(lambda: listening(port))
        yield
    finally:
        server.kill()


def _engine_socket():
    return docker.from_env(version="1.41").api._custom_adapter.socket_path


def _program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or missing(name)


def _run(*command):
    subprocess.run(command, check=True, capture_output=True)
