# Fails a pull request that makes a command slower, natively or in Docker. Copy it to .github/workflows/, set
# COMMAND, and set the repository variables TARE_REPOSITORY (owner/name) and TARE_REVISION (a commit of Tare).
name: container cost

on: pull_request

permissions:
  contents: read

env:
  # It runs in the root of your checkout. Add --with PACKAGE to the run for each Debian package that it needs.
  COMMAND: sh bench.sh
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
      # This is the pull request merged into its base, which is that commit's first parent.
      - uses: actions/checkout@v4
        with:
          path: project
          fetch-depth: 2
          persist-credentials: false

      - name: Measure the base and the pull request
        working-directory: project
        run: sudo ../tare/tare run --revisions HEAD^,HEAD --label base --label new --command "$COMMAND" --platforms native,docker --max-loss "$MAX_LOSS" --out ../results

      - name: Show the result
        if: ${{ !cancelled() }}
        run: cat results/comment.md >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: tare-results
          path: results
