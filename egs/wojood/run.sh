#!/usr/bin/env bash
# Named entities from synthetic speech, which egs/wojood/synthesize.py makes.
#
# usage: egs/wojood/run.sh --corpus DIR [options of run.sh]

exec "$(dirname "$0")/../../run.sh" --recipe wojood "$@"
