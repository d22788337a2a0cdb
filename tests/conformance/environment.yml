name: voxscope-conformance
channels: [conda-forge]
dependencies:
  - pytorch-cpu=2.13
  - numpy
