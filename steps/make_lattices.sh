#!/usr/bin/env bash
# Decodes one role's posteriors on all cores, and keeps the first-pass lattices.
#
# usage: steps/make_lattices.sh [options] ROLE POSTERIORS GRAPH OUT
#   ROLE                     held_out, dev or test in the folder that prepare_data.sh made
#   POSTERIORS               made by compute_posteriors.sh
#   GRAPH                    made by make_graph.sh
#   OUT                      gets <set>.npz

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
role=$1 posteriors=$2 graph=$3 out=$4

begin_step "$out" --reads "$role/transcripts.tsv" "$posteriors" "$graph" --settings search \
  --ignore search.boost search.max_histories
launch make_lattices nutq make-lattices "${settings[@]}" "$role" "$posteriors" "$graph" "$partial"
