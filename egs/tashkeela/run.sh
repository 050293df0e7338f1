#!/usr/bin/env bash
# Builds a diacritizer from vowelled text alone, and scores it on any test files.
#
# usage: egs/tashkeela/run.sh [--corpus DIR|FILE]... [--text FILE]... [options of run.sh]

exec "$(dirname "$0")/../../run.sh" --recipe tashkeela "$@"
