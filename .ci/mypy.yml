# For checking the scripts' types without installing the peers.
name: voxscope-mypy
channels: [conda-forge]
dependencies:
  - mypy
  - numpy
