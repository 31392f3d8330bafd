name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      # The check writes up to 15 GB, and a runner promises only 14.
      - run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      # The engines need root. Cargo and micromamba supply the linters.
      - run: sudo --preserve-env=CI env "PATH=$PATH" "RUSTUP_HOME=$HOME/.rustup" bash .ci/run

  nixos:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: cachix/install-nix-action@v31
        with:
          enable_kvm: true
      - run: sh checks/nixos/evaluate.sh --fetch
      - run: nix build --print-build-logs .#nixos.test
