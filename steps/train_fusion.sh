#!/usr/bin/env bash
# Learns the fusion of audio and text.
#
# usage: steps/train_fusion.sh [options] DATA TEXT_MODEL LEXICON ACOUSTIC HELD_OUT DEV OUT
#   DATA                     made by prepare_data.sh
#   TEXT_MODEL ... ACOUSTIC  made by the steps named after them
#   HELD_OUT, DEV            made by compute_posteriors.sh with that model
#   OUT                      gets the weights and report.md

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 parts=("${@:2:5}") out=$7

begin_step "$out" --settings fusion inference \
  --reads "$data"/{held_out,dev}/{transcripts.tsv,audio.sha256} "${parts[@]}"
launch train_fusion nutq train-fusion "${settings[@]}" "$data" "${parts[@]}" "$partial"
