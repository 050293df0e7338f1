#!/usr/bin/env bash
# Any corpus given as tables: a folder with any of train, dev and test*.
#
# usage: egs/table/run.sh --corpus DIR [options of run.sh]

exec "$(dirname "$0")/../../run.sh" --recipe table "$@"
