name: voxscope-conformance
channels: [conda-forge]
dependencies:
  - python>=3.12
  - pytorch-cpu=2.13
  - monai=1.5
  - nibabel
  - ants=2.6
  - simpleitk=2.5
  - scipy
  - pillow
  - numpy
  - pytest
