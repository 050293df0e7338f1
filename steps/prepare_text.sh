#!/usr/bin/env bash
# Turns the training transcripts and any raw texts into spoken, normalized sentences.
#
# usage: steps/prepare_text.sh [options] DATA OUT
#   DATA                     made by prepare_data.sh
#   OUT                      gets sources.tsv, dev.txt, and each source's train and held-out text
#   --text FILE              raw text, which may be compressed; may be repeated

text=()
. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 out=$2

# A text's file name is its source's name.
begin_step "$out" --reads "$data"/{train,held_out,dev}/transcripts.tsv "${text[@]/#/--reads=}" \
  --settings text --values "${text[@]##*/}"
launch prepare_text nutq prepare-text "${settings[@]}" --nj "$nj" "${text[@]/#/--text=}" \
  "$data" "$partial"
