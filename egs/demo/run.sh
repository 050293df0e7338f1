#!/usr/bin/env bash
# The whole pipeline on a few minutes of synthetic speech, which come with nutq.
#
# usage: egs/demo/run.sh [options of run.sh]

exec "$(dirname "$0")/../../run.sh" --recipe demo "$@"
