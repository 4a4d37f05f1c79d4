#!/usr/bin/env bash
# The skill runs `advent`, so give Claude Code's shell the copy that the plug-in's server runs.
printf 'advent() { UV_PROJECT_ENVIRONMENT=%q UV_PYTHON=%q uv run --quiet --project %q advent "$@"; }\n' \
    "$CLAUDE_PLUGIN_DATA/venv" ">=3.11,<3.15" "$CLAUDE_PLUGIN_ROOT" >>"$CLAUDE_ENV_FILE"
