name: voxscope-web
channels: [conda-forge]
dependencies:
  - emscripten=4.0.9
  - nodejs>=22
