# In place of campaign.yml, for a large repository. The shards only verify, with a token that cannot write.
name: annotbot sharded campaign

on:
  schedule:
    - cron: "23 */6 * * *"
  workflow_dispatch:

permissions: {}
concurrency: annotbot

jobs:
  plan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
      issues: write # for the tracking issue
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0 # to follow moved files
          persist-credentials: false
      - uses: OWNER/annotbot@0000000000000000000000000000000000000000 # your copy of annotbot, and its commit
        with:
          command: plan

  verify:
    needs: plan
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
      issues: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      # Install the project's dependencies here.
      - uses: OWNER/annotbot@0000000000000000000000000000000000000000 # your copy of annotbot, and its commit
        with:
          command: submit
          shard: ${{ matrix.shard }}/4
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: annotbot-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/annotbot-shards
          retention-days: 1

  publish:
    needs: verify
    # One failed shard does not waste the others' work.
    if: ${{ !cancelled() && needs.verify.result != 'skipped' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push branches
      pull-requests: write
      issues: write # for the tracking issue
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0 # to follow moved files
          persist-credentials: false
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          pattern: annotbot-shard-*
          path: ${{ runner.temp }}/annotbot-shards
      # Install the project's dependencies here.
      - uses: OWNER/annotbot@0000000000000000000000000000000000000000 # your copy of annotbot, and its commit
        with:
          command: submit
          shard: collect
