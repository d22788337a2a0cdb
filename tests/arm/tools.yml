name: voxscope-arm-tools
channels: [conda-forge]
dependencies:
  - gxx_linux-aarch64=15
  - sysroot_linux-aarch64=2.34
  - qemu-execve-aarch64
  - cmake
  - ninja
  - ccache
  - eigen
  - nlohmann_json
