# Fails a pull request that makes a command slower, or dearer in Docker. Copy it to .github/workflows/, set
# COMMAND, and set the repository variables TARE_REPOSITORY (owner/name) and TARE_REVISION (a commit of Tare).
name: container cost

on: pull_request

permissions:
  contents: read

env:
  # It runs in the root of your checkout. Add --with PACKAGE to both runs for each Debian package that it needs.
  COMMAND: sh bench.sh
  ROUNDS: 8
  MAX_LOSS: 5

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.TARE_REPOSITORY }}
          ref: ${{ vars.TARE_REVISION }}
          path: tare
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: new
          persist-credentials: false

      # Both runs are in one job, since two jobs may get different machines.
      - name: Measure the base
        working-directory: old
        run: sudo ../tare/tare run --command "$COMMAND" --mount . --platforms docker --rounds "$ROUNDS" --out ../results/old
      - name: Measure the pull request
        working-directory: new
        run: sudo ../tare/tare run --command "$COMMAND" --mount . --platforms docker --rounds "$ROUNDS" --out ../results/new

      # It also runs after a measurement that failed, and then says what failed.
      - name: Compare
        if: ${{ !cancelled() }}
        shell: bash
        run: sudo tare/tare compare results/old results/new --max-loss "$MAX_LOSS" | tee -a "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: tare-results
          path: results
