#!/usr/bin/env bash
# Chooses the units that the acoustic model predicts.
#
# usage: steps/make_units.sh [options] DATA OUT
#   DATA                     made by prepare_data.sh
#   OUT                      gets units.json

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 out=$2

keys=(units)
if [[ $(setting units.kind) == published ]]; then keys+=(acoustic.encoder); fi
begin_step "$out" --reads "$data/train/transcripts.tsv" --settings "${keys[@]}"
if ((${#keys[@]} > 1)); then reads_checkpoint "$(setting acoustic.encoder)"; fi
launch make_units nutq make-units "${settings[@]}" "$data" "$partial"
