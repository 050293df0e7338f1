#!/usr/bin/env bash
# Makes a data folder of vowelled text without speech.
#
# usage: steps/import_texts.sh [options] [CORPUS]... OUT
#   CORPUS                   a file with train, dev or test in its name, or a folder of such files
#   OUT                      gets each role's transcripts.tsv, and the test tables
#   --text FILE              more text to be trained on, which must not be a test file

text=()
. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
out=${*: -1} corpora=("${@:1:$#-1}")
program=$(recipe_file local/texts.py)

begin_step "$out" "${corpora[@]/#/--reads=}" "${text[@]/#/--reads=}" \
  --values "${corpora[@]##*/}" --code "$program"
launch import_texts "$NUTQ_PYTHON" "$program" "${text[@]/#/--text=}" "${corpora[@]}" "$partial"
