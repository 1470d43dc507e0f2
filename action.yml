name: annotbot
description: Migrate a Python codebase to type annotations in small, verified pull requests, tracked in an issue.
branding:
  icon: check-square
  color: blue

inputs:
  command:
    description: "`campaign` (plan, then submit), `plan`, `sync`, `submit` or `check`."
    default: campaign
  paths:
    description: Folders or files, one a line. Default is the whole project.
    default: ""
  codemod:
    description: The command whose campaign it is. Default is the project's setting, or `annotate`.
    default: ""
  issue:
    description: The tracking issue's number, or `auto` to find or open it. Empty keeps to the project's setting.
    default: auto
  args:
    description: More options for the command, or for `submit` in a campaign. Split at spaces.
    default: ""
  shard:
    description: For `submit`, `I/N` to verify one share of the batches, or `collect` to publish them all.
    default: ""
  shard-dir:
    description: Where shards write their reports, and where `collect` reads them.
    default: ${{ runner.temp }}/annotbot-shards
  since:
    description: For `check`, the commit to compare with. On a pull request the default is its base.
    default: HEAD^
  python:
    description: The interpreter that has the project's dependencies. Default is its venv, or `python3`.
    default: ""
  working-directory:
    description: The project's folder.
    default: .
  token:
    description: An app's token or a personal one lets CI start on the pull requests without approval.
    default: ${{ github.token }}
  executable:
    description: An `annotbot` that is already installed. Default is to install this version in a venv of its own.
    default: ""

outputs:
  task-list:
    description: The tracking issue's URL, or the file's path.
    value: ${{ steps.run.outputs.task-list }}
  files:
    description: The number of tasks.
    value: ${{ steps.run.outputs.files }}
  files-done:
    description: The number of tasks with every slot filled or waived.
    value: ${{ steps.run.outputs.files-done }}
  files-bot-finished:
    description: The number of tasks that are done or left to people.
    value: ${{ steps.run.outputs.files-bot-finished }}
  opened:
    description: The number of pull requests that this run opened.
    value: ${{ steps.run.outputs.opened }}
  pull-requests:
    description: Their URLs, as a JSON array.
    value: ${{ steps.run.outputs.pull-requests }}
  reason:
    description: Why nothing was opened.
    value: ${{ steps.run.outputs.reason }}

runs:
  using: composite
  steps:
    # A step of its own, so that nothing that pip builds sees the token.
    - name: Install annotbot
      if: inputs.executable == ''
      shell: bash
      run: |
        venv="$RUNNER_TEMP/annotbot-venv"
        [ -x "$venv/bin/annotbot" ] && exit 0
        # The first python3 may be the project's own, and too old.
        for python in $(type -ap python3 python3.14 python3.13 python3.12 python3.11); do
          if "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
            "$python" -I -m venv "$venv"
            exec "$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
          fi
        done
        echo "::error::annotbot needs Python 3.11 or later on the PATH"
        exit 2

    - name: Run annotbot
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CODEMOD: ${{ inputs.codemod }}
        INPUT_ISSUE: ${{ inputs.issue }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SHARD_DIR: ${{ inputs.shard-dir }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_EXECUTABLE: ${{ inputs.executable }}
      run: |
        annotbot="${INPUT_EXECUTABLE:-$RUNNER_TEMP/annotbot-venv/bin/annotbot}"
        paths=()
        while read -r line; do
          [ -z "$line" ] || paths+=("$line")
        done <<< "${INPUT_PATHS//$'\r'/}"
        read -ra args <<< "${INPUT_ARGS//[$'\r\n']/ }"

        # Left to itself, annotbot would fall back on its own venv, which lacks the project's dependencies.
        if [ -z "$INPUT_PYTHON${VIRTUAL_ENV:-}${CONDA_PREFIX:-}" ] && [ ! -d .venv ] && [ ! -d venv ]; then
          INPUT_PYTHON=python3
        fi
        shared=(${INPUT_PYTHON:+"--python=$INPUT_PYTHON"} ${INPUT_CODEMOD:+"--codemod=$INPUT_CODEMOD"})
        shared+=(${INPUT_ISSUE:+"--issue=$INPUT_ISSUE"})
        case "$INPUT_SHARD" in
          "") ;;
          collect) args+=(--collect "--shard-dir=$INPUT_SHARD_DIR") ;;
          *) args+=("--shard=$INPUT_SHARD" "--shard-dir=$INPUT_SHARD_DIR") ;;
        esac

        case "$INPUT_COMMAND" in
          campaign)
            "$annotbot" plan "${shared[@]}" -- "${paths[@]}"
            command=(submit) ;;
          plan | submit) command=("$INPUT_COMMAND") ;;
          sync) command=(sync); paths=() ;;
          check) command=(plan --check "--since=$INPUT_SINCE") ;;
          *) echo "::error::command must be campaign, plan, sync, submit or check"; exit 2 ;;
        esac
        exec "$annotbot" "${command[@]}" --format=github "${shared[@]}" "${args[@]}" -- "${paths[@]}"
