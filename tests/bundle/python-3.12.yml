# The oldest Python that the wheel is for, with the libraries that it must live beside. These also make the test's files.
name: voxscope-wheel-oldest
channels: [conda-forge]
dependencies: [python=3.12, pip, numpy, pytorch-cpu, simpleitk, py-opencv, gdcm]
