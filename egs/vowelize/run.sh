#!/usr/bin/env bash
# Vowels the transcripts of a table, from their audio and some vowelled text.
#
# usage: egs/vowelize/run.sh --corpus TABLE --text FILE [options of run.sh]

exec "$(dirname "$0")/../../run.sh" --recipe vowelize "$@"
