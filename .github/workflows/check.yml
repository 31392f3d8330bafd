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
      # The check writes up to 15 GB, and a runner promises only 14.
      - run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /opt/ghc /opt/hostedtoolcache/CodeQL
      - uses: mamba-org/setup-micromamba@v2
      # Debian's apt gives the check its mirror. The engines need every privilege, and folders that are on no overlay.
      # Cargo and micromamba supply the linters.
      - run: >-
          docker run --privileged --env CI --env RUSTUP_HOME=/rustup --volume "$HOME/.rustup:/rustup"
          --volume "$HOME/.cargo/bin:/usr/local/sbin:ro" --volume "$(command -v micromamba):/usr/local/bin/micromamba:ro"
          --volume /nix --volume /tmp --volume /var/tmp --volume "$PWD:/checkout:ro" debian:12 sh -ec '
          chmod 1777 /tmp /var/tmp;
          apt-get -qq update;
          apt-get -qq install --no-install-recommends ca-certificates curl gcc git libc6-dev procps;
          git config --global safe.directory "*";
          git clone /checkout /root/tare;
          /root/tare/.ci/run'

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
