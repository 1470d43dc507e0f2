# The whole campaign: keeps the tracking issue, and opens the next pull requests.
name: annotbot campaign

on:
  schedule:
    - cron: "23 */6 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  campaign:
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push branches
      pull-requests: write
      issues: write # for the tracking issue
    # The task list has one writer at a time.
    concurrency: annotbot
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0 # to follow moved files
          persist-credentials: false
      # Install the project's dependencies here. pyright proves nothing about an import that it cannot find.
      - uses: OWNER/annotbot@0000000000000000000000000000000000000000 # your copy of annotbot, and its commit
