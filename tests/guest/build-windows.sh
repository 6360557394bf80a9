#!/usr/bin/env bash
# Makes a Windows Python with the arena's dependencies, to run under Wine, and a folder of the SDK's Linux wheels.
# Usage: build-windows.sh FOLDER CHECKOUT PYTHON. It needs micromamba, wine and GNU ld, and PYTHON must have uv.
set -euo pipefail
folder=$1 checkout=$2 python=$3 windows=$1/python

rm -rf "$folder"
micromamba create --quiet --yes --prefix "$windows" --platform win-64 --channel conda-forge python=3.12 tzdata
"$python" -m pip wheel --quiet --no-deps --wheel-dir "$folder/wheels" trueskill
"$python" -m uv pip install --quiet --python "$python" --python-platform windows --python-version 3.12 --link-mode copy \
    --target "$windows/Lib/site-packages" --find-links "$folder/wheels" --only-binary :all: \
    --constraint "$checkout/.ci/constraints.txt" --requirement "$checkout/pyproject.toml"
printf 'Z:%s\nZ:%s/sdk/python\n' "$checkout" "$checkout" >"$windows/Lib/site-packages/arena.pth"

# Wine 8 crashes in this optional module, and lacks a library that code written in Rust asks for random bytes.
rm "$windows/DLLs/_wmi.pyd"
printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$folder/random.def"
ld -m i386pep --shared --entry 0 -o "$windows/bcryptprimitives.dll" "$folder/random.def"
# It also lacks this call, which pip would copy files with.
echo 'import _winapi; vars(_winapi).pop("CopyFile2", None)' >"$windows/Lib/site-packages/wine.pth"

WINEPREFIX=$folder/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' wine wineboot --init
