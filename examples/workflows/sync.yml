# Optional: shows claims and merges in the tracking issue at once, not at the campaign's next run.
name: annotbot sync

on:
  # Safe here: the job checks out only the default branch, and no text of the comment reaches a shell.
  issue_comment: # zizmor: ignore[dangerous-triggers]
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

jobs:
  sync:
    if: >-
      github.event_name != 'issue_comment'
      || (contains(github.event.issue.body, 'annotbot:campaign') && github.event.comment.user.type != 'Bot')
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
      issues: write # for the tracking issue
    concurrency: annotbot
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0 # to follow moved files
          persist-credentials: false
      - uses: OWNER/annotbot@0000000000000000000000000000000000000000 # your copy of annotbot, and its commit
        with:
          command: sync
