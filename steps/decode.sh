#!/usr/bin/env bash
# Runs every system of the model on the test sets, in --nj jobs.
#
# usage: steps/decode.sh [options] DATA TEST LATTICES MODEL OUT
#   DATA                     made by prepare_data.sh
#   TEST                     made by compute_posteriors.sh
#   LATTICES                 made of TEST by make_lattices.sh
#   MODEL                    made by export_model.sh
#   OUT                      gets <set>/<task>.<system>.tsv

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 test=$2 lattices=$3 model=$4 out=$5

begin_step "$out" --reads "$data"/{train,dev,test}/transcripts.tsv "$test" "$lattices" "$model" \
  --settings grammar text_asr.table
{ setting grammar.files && setting text_asr.table; } | sed -E '/^(\{\})?$/d' >"$partial/files_read.txt"
launch JOB=1:"$nj" decode.JOB nutq decode --job JOB --jobs "$nj" "${settings[@]}" \
  "$data" "$test" "$lattices" "$model" "$partial"
