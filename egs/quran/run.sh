#!/usr/bin/env bash
# The table recipe, with settings for recitation.
#
# usage: egs/quran/run.sh --corpus DIR [options of run.sh]

exec "$(dirname "$0")/../../run.sh" --recipe quran "$@"
