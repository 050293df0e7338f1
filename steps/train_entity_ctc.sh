#!/usr/bin/env bash
# Teaches an acoustic model to end each word with its entity tag.
#
# usage: steps/train_entity_ctc.sh [options] DATA ENTITIES ACOUSTIC TEXT_MODEL LEXICON OUT
#   DATA                     made by prepare_data.sh
#   ENTITIES                 made by prepare_entities.sh
#   ACOUSTIC                 made by train_acoustic.sh or refine_acoustic.sh
#   TEXT_MODEL, LEXICON      made by the steps named after them; read only if marks are missing
#   OUT                      as that of train_acoustic.sh

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
. "$NUTQ_ROOT/utils/acoustic_step.sh"
data=$1 entities=$2 acoustic=$3 text_model=$4 lexicon=$5 out=$6

find_training_inputs "$data" "$text_model" "$lexicon"
begin_step "$out" --trained --reads "${inputs[@]}" "$entities"/{train,dev}.tsv "$acoustic" \
  --settings entities.ctc \
  acoustic.{frozen_share,batch_seconds,balance,intermediate_weight,prior,augmentation} \
  --ignore entities.ctc.training.checkpoint_seconds
launch_training train_entity_ctc nutq train-entity-ctc "${settings[@]}" \
  --text-model "$text_model" --lexicon "$lexicon" "$data" "$entities" "$acoustic" "$partial"
