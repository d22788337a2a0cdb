# Installed for linux-aarch64.
name: voxscope-arm-libraries
channels: [conda-forge]
dependencies:
  - libhwy>=1.3
  - libstdcxx>=15
