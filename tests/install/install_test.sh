#!/usr/bin/env bash
# install_test.sh BUILD VERSION: installs a build, moves the installation, and uses it from another folder.
set -euo pipefail
build=$1 version=$2
project=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect PATTERN COMMAND...
expect() {
  local output
  # shellcheck disable=SC2053
  output=$("${@:2}") && [[ $output == $1 ]] || { echo "${*:2}: expected '$1', got '$output'" >&2 && exit 1; }
}

# What Tab offers after these words.
offered() {
  local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY
  "_${1//-/_}" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

"$CMAKE" --install "$build" --prefix "$scratch/first" >/dev/null
prefix="$scratch/moved here"
mv first "$prefix"
PATH=$prefix/bin:$PATH

# No library comes from the build's environment, or from the current folder.
expect '*path: \[$ORIGIN/../lib\]*' readelf --dynamic "$prefix/bin/voxscope"
expect '*path: \[*[!:]\]*' grep 'path: ' <(readelf --dynamic "$build/bin/voxscope")
expect "voxscope $version (*)" voxscope --version
# Codecs are modules, which are found beside the libraries and loaded only when they are needed.
expect '' sed -nE '/NEEDED.*(opencv|itk|gdcm|tiff|png|jp|charls)/Ip' <(readelf --dynamic "$prefix/bin/voxscope")
voxscope pattern picture.tif --size 8,8,1 --quiet
expect 'size*8 x 8*' voxscope info picture.tif
mv "$prefix/lib/libvoxscope_tiff.so" .
expect '*tiff module cannot be loaded*' bash -c '! voxscope info picture.tif 2>&1'
voxscope op linspace --start 0 --end 3 --steps 4 --out ramp.npy --device emulator
mv "$prefix/lib/cann-emulator" emulator
expect "*the emulator is not in $prefix/lib/cann-emulator*" voxscope devices

source "$prefix/share/bash-completion/completions/voxscope"
expect resample offered voxscope resa
expect --spacing offered voxscope resample in.nii --spac
expect "image labels" offered voxscope resample --kind ''
expect linspace offered voxscope op lins
expect '' offered voxscope resample in

if [[ -e $build/bin/voxscope-gui ]]; then
  expect "voxscope-gui $version" voxscope-gui --version
  expect "Exec=\"$scratch/first/bin/voxscope-gui\" %F" grep ^Exec "$prefix/share/applications/voxscope-gui.desktop"
  source "$prefix/share/bash-completion/completions/voxscope-gui"
  expect --screenshot offered voxscope-gui --scr
fi

for example in ops app; do
  "$CMAKE" -S "$project/$example/example" -B $example -G Ninja -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_CXX_SCAN_FOR_MODULES=OFF >/dev/null
  "$CMAKE" --build $example
done
expect "10 12.5 17.5 20" ops/upsample
voxscope pattern in.nii --size 8,8,8 --quiet # of 200 x 240 x 200 mm
expect "100 x 120 x 100, 2 x 2 x 2 mm, float32; *same field of view" app/resample in.nii library.nii
voxscope resample in.nii command.nii --spacing 2 --quiet
cmp library.nii command.nii
