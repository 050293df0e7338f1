#!/usr/bin/env bash
# Restores the marks of test sets that have no speech, with every system that reads text alone.
#
# usage: steps/decode_text.sh [options] DATA MODEL OUT
#   DATA                     made by import_texts.sh
#   MODEL                    a model folder
#   OUT                      gets <set>/diacritics.<system>.tsv

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 model=$2 out=$3

begin_step "$out" --reads "$data/test/transcripts.tsv" "$model"
launch decode_text nutq decode-text "$data" "$model" "$partial"
