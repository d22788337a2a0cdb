# The newest Python.
name: voxscope-wheel-newest
channels: [conda-forge]
dependencies: [python=3.15, pip, numpy]
