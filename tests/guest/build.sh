#!/usr/bin/env bash
# Builds the guest: a Debian trixie disk with Docker, rootless Docker, Podman, gVisor and the arena's dependencies.
# Usage, as root on Debian: build.sh FOLDER CHECKOUT PYTHON. It leaves a disk, a kernel and an ssh key in FOLDER.
set -euo pipefail
folder=$1 checkout=$2 python=$3 root=$1/root

packages=(
    systemd-sysv udev dbus-user-session libpam-systemd kmod openssh-server python3-venv tiny-initramfs-core
    docker.io docker-cli rootlesskit slirp4netns uidmap fuse-overlayfs iproute2 iptables podman crun catatonit runsc
)
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
[ -n "$mirror" ] || { echo "The guest is built from this machine's Debian mirror. Run apt-get update." >&2; exit 1; }

rm -rf "$root"
mkdir -p "$folder"
mmdebstrap --quiet --variant=apt --skip=chroot/mount,cleanup/apt/lists --include="${packages[*]}" \
    --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --dpkgopt=force-unsafe-io trixie "$root" "$mirror"
inside() { chroot "$root" env -u PYTHONDONTWRITEBYTECODE -u PIP_FIND_LINKS "$@"; }

# The kernel is only unpacked, since its package's scripts want a real machine.
kernel=$(inside apt-cache depends linux-image-cloud-amd64 | awk '/Depends: linux-image/ { print $2 }')
version=${kernel#linux-image-}
inside sh -c "cd /tmp && apt-get -qq download $kernel && dpkg-deb -x $kernel*.deb kernel"
cp -a "$root/tmp/kernel/usr/lib/modules" "$root/usr/lib/"
cp "$root/tmp/kernel/boot/vmlinuz-$version" "$folder/vmlinuz"
inside depmod "$version"
mkdir "$root/proc/self" && touch "$root/proc/self/mountinfo"
inside mktirfs -o /tmp/initrd -m no -M no --include-modules=virtio_pci,virtio_blk "$version"
mv "$root/tmp/initrd" "$folder/initrd"
rm -r "$root/proc/self"

# Installing and compiling here takes seconds. Under emulation it would take minutes.
inside python3 -m venv /opt/venv
"$python" - "$checkout/pyproject.toml" >"$root/tmp/requirements.txt" <<'PYTHON'
import sys, tomllib
print(*tomllib.load(open(sys.argv[1], "rb"))["project"]["dependencies"], sep="\n")
PYTHON
series=$(inside python3 -c 'import sysconfig; print(sysconfig.get_python_version())')
"$python" -m pip wheel --quiet --no-deps --wheel-dir "$root/tmp/wheels" trueskill
"$python" -m pip download --quiet --only-binary=:all: --python-version "$series" --find-links "$root/tmp/wheels" \
    --dest "$root/tmp/wheels" --constraint "$checkout/.ci/constraints.txt" --requirement "$root/tmp/requirements.txt"
inside /opt/venv/bin/pip install --quiet --no-index --find-links /tmp/wheels --requirement /tmp/requirements.txt
printf '/opt/arena\n/opt/arena/sdk/python\n' >"$root/opt/venv/lib/python$series/site-packages/arena.pth"

inside useradd --create-home --uid 1000 --groups docker --shell /bin/bash teacher
rm -f "$folder/key" && ssh-keygen -q -t ed25519 -N '' -C guest -f "$folder/key"
for home in root home/teacher; do
    install -D -m 600 "$folder/key.pub" "$root/$home/.ssh/authorized_keys"
done
inside install -d -o teacher /opt/arena
inside chown -R teacher: /home/teacher
install -D /dev/null "$root/var/lib/systemd/linger/teacher"

write() { mkdir -p "$(dirname "$root$1")" && cat >"$root$1"; }
write /etc/hostname <<<guest
write /etc/hosts <<<'127.0.0.1 localhost guest'
write /etc/systemd/network/eth0.network <<<$'[Match]\nName=eth0\n[Network]\nDHCP=ipv4'
for manager in system user; do
    write "/etc/systemd/$manager.conf.d/slow.conf" <<<$'[Manager]\nDefaultTimeoutStartSec=900\nDefaultDeviceTimeoutSec=900'
done
write /etc/systemd/system/user@.service.d/delegate.conf <<<$'[Service]\nDelegate=yes'
# The default platform of gVisor waits by spinning, which stalls a guest with one processor.
write /etc/docker/daemon.json <<'JSON'
{
    "iptables": false,
    "ip6tables": false,
    "bridge": "none",
    "runtimes": {
        "runsc": {"path": "/usr/bin/runsc", "runtimeArgs": ["--network=none", "--host-uds=open", "--platform=ptrace"]}
    }
}
JSON
inside systemctl --quiet enable systemd-networkd
# Each check starts the engine that it needs.
inside systemctl --quiet disable docker.service docker.socket containerd.service podman.service podman.socket \
    podman-auto-update.timer podman-auto-update.service podman-restart.service podman-clean-transient.service
inside systemctl --quiet mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer fstrim.timer \
    serial-getty@ttyS0.service getty-static.service getty@tty1.service systemd-networkd-wait-online.service

rm -rf "$root"/tmp/* "$root"/var/lib/apt/lists/* "$folder/disk.new"
mke2fs -q -t ext4 -d "$root" "$folder/disk.new" 12G
mv "$folder/disk.new" "$folder/disk.img"
rm -rf "$root"
