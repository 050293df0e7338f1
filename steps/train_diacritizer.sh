#!/usr/bin/env bash
# Trains the text+ASR diacritizer.
#
# usage: steps/train_diacritizer.sh [options] DATA TEXT ACOUSTIC HELD_OUT DEV OUT
#   DATA                     made by prepare_data.sh
#   TEXT                     made by prepare_text.sh
#   ACOUSTIC                 made by train_acoustic.sh
#   HELD_OUT, DEV            made by compute_posteriors.sh with that model
#   OUT                      gets the model and its training curve

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 text=$2 acoustic=$3 held_out=$4 dev=$5 out=$6

begin_step "$out" --trained --settings text_asr \
  --ignore text_asr.{pretraining,training}.checkpoint_seconds \
  --reads "$data"/{held_out,dev}/transcripts.tsv "$text" "$acoustic/units.json" "$held_out" "$dev"
launch train_diacritizer nutq train-diacritizer "${settings[@]}" \
  "$data" "$text" "$acoustic" "$held_out" "$dev" "$partial"
