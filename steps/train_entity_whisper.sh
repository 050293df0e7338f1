#!/usr/bin/env bash
# Fine-tunes entities.whisper.model to write bare words and their entity tags.
#
# usage: steps/train_entity_whisper.sh [options] DATA ENTITIES OUT
#   DATA                     made by prepare_data.sh
#   ENTITIES                 made by prepare_entities.sh
#   OUT                      as that of train_whisper.sh
#
#   --bare                   without the tags, for a cascade

bare=false
. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
. "$NUTQ_ROOT/utils/acoustic_step.sh"
data=$1 entities=$2 out=$3
options=()
if $bare; then options+=(--bare); fi

begin_step "$out" --trained --values "$bare" \
  --reads "$data"/{train,held_out,dev}/{transcripts.tsv,audio.sha256} "$entities"/{train,dev}.tsv \
  --settings entities.whisper acoustic.{batch_seconds,balance,augmentation} \
  --ignore entities.whisper.training.checkpoint_seconds
reads_checkpoint "$(setting entities.whisper.model)"
launch_training train_entity_whisper nutq train-entity-whisper "${settings[@]}" "${options[@]}" \
  "$data" "$entities" "$partial"
