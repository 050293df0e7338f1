#!/usr/bin/env bash
# Compiles the lexicon and the first-pass language model into the decoding graph.
#
# usage: steps/make_graph.sh [options] LEXICON LM ACOUSTIC OUT
#   LEXICON                  made by make_lexicon.sh
#   LM                       made by train_lm.sh
#   ACOUSTIC                 a folder with units.json, such as an acoustic model's
#   OUT                      gets the graph, as arrays

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
lexicon=$1 lm=$2 acoustic=$3 out=$4

begin_step "$out" --reads "$lexicon/lexicon.tsv" "$lm/first_pass" "$acoustic/units.json" \
  --settings graph
launch make_graph nutq make-graph "${settings[@]}" "$lexicon" "$lm" "$acoustic" "$partial"
