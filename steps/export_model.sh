#!/usr/bin/env bash
# Gathers all that inference needs in one movable folder, and tunes its weights on dev.
#
# usage: steps/export_model.sh [options] DATA DEV ACOUSTIC TEXT_MODEL DIACRITIZER LEXICON LM GRAPH OUT
#   DATA                     made by prepare_data.sh
#   DEV                      made by compute_posteriors.sh
#   ACOUSTIC ... GRAPH       made by the steps named after them
#   OUT                      the model folder

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 dev=$2 acoustic=$3 text_model=$4 diacritizer=$5 lexicon=$6 lm=$7 graph=$8 out=$9
parts=("$acoustic" "$text_model" "$diacritizer" "$lexicon" "$lm" "$graph")

begin_step "$out" --reads "$data/dev/transcripts.tsv" "$dev" "${parts[@]}" --settings search
launch export_model nutq export-model "${settings[@]}" "$data" "$dev" "${parts[@]}" "$partial"
