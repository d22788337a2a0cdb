# What the Python module is tested beside.
name: voxscope-python
channels: [conda-forge]
dependencies:
  - python=3.13 # not the one that it is built with
  - numpy
  - pytest
  - dask-core
  - distributed
  - zarr
  - h5py
  - nibabel
  - simpleitk
  - ml_dtypes
  - pytorch-cpu
  - scipy
