name: voxscope-conformance
channels: [conda-forge]
dependencies:
  - pytorch-cpu=2.13
  - ants=2.6
  - simpleitk=2.5
  - scipy
  - pillow
  - numpy
  - pytest
