name: voxscope-peers
channels: [conda-forge]
dependencies:
  - pytorch-cpu=2.13
  - onednn=3.13
  - simpleitk=2.5
  - ants=2.6
  - monai=1.5
  - python>=3.12
  - numpy
  - scipy
  - nibabel
  - pillow
  - pydicom
  - matplotlib-base
