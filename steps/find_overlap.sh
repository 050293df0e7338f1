#!/usr/bin/env bash
# Lists the dev and test sentences that also stand in the training transcripts or the LM text.
#
# usage: steps/find_overlap.sh [options] DATA OUT
#   DATA                     made by prepare_data.sh
#   OUT                      gets overlap.tsv and report.md
#   --text FILE              LM text; may be repeated

text=()
. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 out=$2

begin_step "$out" --reads "$data"/{train,held_out,dev,test}/transcripts.tsv "${text[@]}" \
  --values "${text[@]##*/}"
launch find_overlap nutq find-overlap "${text[@]/#/--text=}" "$data" "$partial"
