#!/usr/bin/env bash
# Scores every system's output on every test set.
#
# usage: steps/score.sh [options] DATA OVERLAP DECODE OUT
#   DATA                     made by prepare_data.sh
#   OVERLAP                  made by find_overlap.sh
#   DECODE                   made by decode.sh
#   OUT                      gets results.json, RESULTS.md, report.html and details/
#
#   --work DIR               a work folder whose training curves, reports and times are shown
#   --entities DIR           made by decode_entities.sh

work='' entities=''
. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 overlap=$2 decode=$3 out=$4

shown=() options=()
if [[ -n $work ]]; then
  options=(--work "$work")
  for file in "$work"/{data,lm,acoustic,whisper,search,diacritizer,fusion,entity_data}/report.md \
    "$work"/{text_model,acoustic{,_[0-9],_mmi},whisper,diacritizer,entity_*}/{,*/}curve.jsonl; do
    if [[ -f $file ]]; then shown+=("$file"); fi
  done
fi

if [[ -n $entities ]]; then options+=(--entities "$entities"); fi

begin_step "$out" --reads "$data/test" "$overlap" "$decode" ${entities:+"$entities"} "${shown[@]}"

if [[ -r /proc/${NUTQ_DRIVER:-none}/cmdline ]]; then # bash, run.sh, and its arguments
  mapfile -d '' words <"/proc/$NUTQ_DRIVER/cmdline"
  words=("${words[@]:1}")
  options+=("${words[@]/#/--command=}")
fi
launch score nutq write-results "${options[@]}" "$data" "$overlap" "$decode" "$partial"
