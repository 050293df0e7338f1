#!/usr/bin/env bash
# Reports unknown words, oracle error and confidences from the saved lattices, and an ablation of
# the search if ablation.enabled is set.
#
# usage: steps/analyse_search.sh [options] DATA DEV DEV_LATTICES TEST TEST_LATTICES LM MODEL OUT
#   DATA                     made by prepare_data.sh
#   DEV, TEST                made by compute_posteriors.sh
#   DEV_LATTICES, ...        made by make_lattices.sh
#   LM                       made by train_lm.sh
#   MODEL                    made by export_model.sh
#   OUT                      gets report.md and figures.json

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 searched=("${@:2:4}") lm=$6 model=$7 out=$8

begin_step "$out" --reads "$data"/{dev,test}/transcripts.tsv "${searched[@]}" "$lm/first_pass" \
  "$model" --settings ablation graph
launch analyse_search \
  nutq analyse-search "${settings[@]}" "$data" "${searched[@]}" "$lm" "$model" "$partial"
