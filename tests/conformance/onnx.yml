# Apart from PyTorch, since the two are seldom built against the same protobuf.
name: voxscope-onnx
channels: [conda-forge]
dependencies:
  - python>=3.12
  - onnx>=1.21
  - numpy
