#!/usr/bin/env bash
# Runs every system of the model on the test sets, in --nj jobs.
#
# usage: steps/decode.sh [options] DATA TEST MODEL OUT
#   DATA                     made by prepare_data.sh
#   TEST                     made by compute_posteriors.sh
#   MODEL                    made by export_model.sh
#   OUT                      gets <set>/<task>.<system>.tsv

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 test=$2 model=$3 out=$4

begin_step "$out" --reads "$data/test/transcripts.tsv" "$test" "$model"
launch JOB=1:"$nj" decode.JOB nutq decode --job JOB --jobs "$nj" "$data" "$test" "$model" "$partial"
