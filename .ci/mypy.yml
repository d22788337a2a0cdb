# For checking the scripts' types without installing the peers.
name: voxscope-mypy
channels: [conda-forge]
dependencies:
  - python=3.12
  - mypy
  - numpy
