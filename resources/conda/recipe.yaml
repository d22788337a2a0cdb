# Packs the programs that `./dev build` made, which are those that the tests ran. Use it through `./dev package`.
package:
  name: voxscope
  version: ${{ env.get("VOXSCOPE_VERSION") }}

build:
  script:
    env:
      CMAKE: ${{ env.get("VOXSCOPE_ENV") }}/bin/cmake
      PROGRAMS: ${{ env.get("VOXSCOPE_BUILD") }}
    content: '"$CMAKE" --install "$PROGRAMS" --prefix "$PREFIX"'

tests:
  - script:
      - voxscope selftest --device emulator
      - voxscope-gui --version
      - python -c "import voxscope"

about:
  summary: Resample scans and label maps, in a window or on the command line
  license: MIT

requirements:
  # `./dev package` adds the owner of each library that the programs link.
  run:
