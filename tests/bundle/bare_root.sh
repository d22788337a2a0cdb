#!/usr/bin/env bash
# bare_root.sh DIST ROOT PYTHON...: uses the archive and the wheel in a Debian root that sees neither the clone nor the
# build's environment. ROOT is made if need be. Each PYTHON is a conda environment, the oldest first.
set -euo pipefail
[[ $EUID == 0 ]] || exec sudo --preserve-env=VOXSCOPE_DEBIAN "$0" "$@"
[[ ${1:-} == --unshared ]] || exec unshare --mount --pid --fork "$0" --unshared "$@"
dist=$2 root=$3
shift 3

if [[ ! -e $root/.complete ]]; then
  type -P debootstrap >/dev/null || { echo "install debootstrap first" >&2 && exit 2; }
  # A display and OpenGL, and no font or other library of a desktop.
  debootstrap --variant=minbase --include=xvfb,xauth,libgl1,libegl1,libgl1-mesa-dri,xz-utils \
    "${VOXSCOPE_DEBIAN:-bullseye}" "$root" >/dev/null
  touch "$root/.complete"
fi
mount -t proc proc "$root/proc"
mount -t tmpfs tmpfs "$root/opt"
mount -t tmpfs tmpfs "$root/tmp"
cp "$dist"/* "$(dirname "$0")"/{inside.sh,*.py} "$root/opt"
# A conda environment works only where it was made.
chmod a+x "$root/root"
for python; do
  mkdir -p "$root$python"
  mount --bind -o ro "$python" "$root$python"
  ln -s "$python" "$root/opt/python$("$python/bin/python" -c 'import sys; print(sys.version_info.minor)')"
done
trap 'cp "$root/tmp/window.png" "$dist/../bundle-window.png"' EXIT
chroot --userspec=nobody:nogroup "$root" env -i HOME=/tmp LANG=C.UTF-8 PATH=/usr/bin:/bin bash /opt/inside.sh
echo "bundle: both work. The window is in $(realpath "$dist/..")/bundle-window.png"
