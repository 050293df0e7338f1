#!/usr/bin/env bash
# Trains the CTC acoustic model.
#
# usage: steps/train_acoustic.sh [options] DATA UNITS OUT
#   DATA                     made by prepare_data.sh
#   UNITS                    made by make_units.sh
#   OUT                      gets the model, its units, its training curve and report.md

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 units=$2 out=$3

begin_step "$out" --trained --settings acoustic --ignore acoustic.training.checkpoint_seconds \
  --reads "$data"/{train,held_out,dev}/{transcripts.tsv,audio.sha256} "$units"
encoder=$(setting acoustic.encoder)
if [[ -d $encoder ]]; then find -L "$(realpath -- "$encoder")" -maxdepth 1 -type f; fi \
  >"$partial/files_read.txt"
launch train_acoustic nutq train-acoustic "${settings[@]}" "$data" "$units" "$partial"
