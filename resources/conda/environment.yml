name: voxscope-package
channels: [conda-forge]
dependencies:
  - rattler-build
