#!/usr/bin/env bash
# What bare_root.sh runs in the root, as a user without rights.
set -euo pipefail
getconf GNU_LIBC_VERSION
mkdir "/tmp/any folder" /tmp/files
tar xf /opt/voxscope-*.tar.xz -C "/tmp/any folder"
archive=$(echo "/tmp/any folder"/voxscope-*)
cd /tmp/files
PATH=/opt/python12/bin:$PATH python /opt/make_files.py

# The root has libraries of its own for the display, which must not stand in for a missing one of ours.
for binary in "$archive"/bin/voxscope* "$archive"/lib/*.so* "$archive"/lib/qt6/plugins/*/*.so; do
  if ldd "$binary" | grep '=>' | grep -vF "$archive" | grep -vE 'lib(c|m|dl|rt|pthread|util|resolv|E?GL[A-Za-z]*|X11|Xau|Xdmcp|xcb|bsd|md)\.so.* => /'; then
    echo "$binary needs those from the system" >&2 && exit 1
  fi
done

/opt/python12/bin/python /opt/use_command.py "$archive/bin/voxscope"
"$archive/bin/voxscope" lesson --html /tmp/course.html --pdf /tmp/slides.pdf ninety-minutes
"$archive/bin/voxscope" selftest --device emulator | tail -n 1
xvfb-run -a -s '-screen 0 1366x768x24' "$archive/bin/voxscope-gui" scan.nii.gz --screenshot /tmp/window.png
/opt/python12/bin/python /opt/check_window.py /tmp/window.png

for python in /opt/python*/bin/python; do
  environment=$(mktemp -d)
  "$python" -m venv --system-site-packages --without-pip "$environment"
  "$environment/bin/python" -m pip install --quiet --no-index /opt/voxscope-*.whl
  "$environment/bin/python" /opt/use_command.py "$environment/bin/voxscope"
  "$environment/bin/python" /opt/use_module.py before
  "$environment/bin/python" /opt/use_module.py after
  # As a library from PyPI would load it: the system's older C++ runtime, first and for all to see.
  "$environment/bin/python" /opt/use_module.py beside-old-runtime
done
