#!/usr/bin/env bash
# Chooses the units that the acoustic model predicts.
#
# usage: steps/make_units.sh [options] DATA OUT
#   DATA                     made by prepare_data.sh
#   OUT                      gets units.json

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 out=$2

begin_step "$out" --reads "$data/train/transcripts.tsv" --settings units
launch make_units nutq make-units "${settings[@]}" "$data" "$partial"
