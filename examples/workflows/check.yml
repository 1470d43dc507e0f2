# Fails a pull request that removes an annotation in the campaign's scope, or adds a slot without one.
name: annotbot check

on:
  pull_request:

permissions: {}

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: read # for the campaign's scope
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 2 # the merge commit, and the base as its first parent
          persist-credentials: false
      - uses: OWNER/annotbot@0000000000000000000000000000000000000000 # your copy of annotbot, and its commit
        with:
          command: check
