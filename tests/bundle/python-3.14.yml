# The newest Python that those libraries are built for.
name: voxscope-wheel-newer
channels: [conda-forge]
dependencies: [python=3.14, pip, numpy, pytorch-cpu, simpleitk, py-opencv]
