#!/usr/bin/env bash
# Trains an acoustic model further.
#
# usage: steps/refine_acoustic.sh [options] DATA ACOUSTIC TEXT_MODEL LEXICON OUT
#   DATA                     made by prepare_data.sh
#   ACOUSTIC                 made by train_acoustic.sh, or by this step
#   TEXT_MODEL, LEXICON      made by the steps named after them; read only if marks are missing
#   OUT                      as that of train_acoustic.sh
#
#   --transcripts DIR        train on these, made by vowel_transcripts.sh --prepared
#   --segments DIR           and on these in place of the long rows, made by cut_long_rows.sh
#   --mmi                    mix boosted MMI with CTC

transcripts='' segments='' mmi=false
. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
. "$NUTQ_ROOT/utils/acoustic_step.sh"
data=$1 acoustic=$2 text_model=$3 lexicon=$4 out=$5

find_training_inputs "$data" "$text_model" "$lexicon"
keys=(refine.{encoder_learning_rate,training})
keys+=(acoustic.{frozen_share,batch_seconds,balance,intermediate_weight,prior,augmentation})
options=(--text-model "$text_model" --lexicon "$lexicon")
if $mmi; then keys+=(refine.mmi) options+=(--mmi); fi
if [[ -n $transcripts ]]; then
  inputs+=("$transcripts/sure.tsv") options+=(--transcripts "$transcripts")
fi
if [[ -n $segments ]]; then inputs+=("$segments/segments.tsv") options+=(--segments "$segments"); fi

begin_step "$out" --trained --reads "${inputs[@]}" "$acoustic" --settings "${keys[@]}" \
  --ignore refine.training.checkpoint_seconds
launch_training refine_acoustic nutq refine-acoustic "${settings[@]}" "${options[@]}" \
  "$data" "$acoustic" "$partial"
