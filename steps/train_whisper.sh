#!/usr/bin/env bash
# Fine-tunes the checkpoint whisper.model to write marks, or saves it as it is.
#
# usage: steps/train_whisper.sh [options] DATA OUT
#   DATA                     made by prepare_data.sh
#   OUT                      gets the model, its tokenizer, its training curve and report.md

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
. "$NUTQ_ROOT/utils/acoustic_step.sh"
data=$1 out=$2

begin_step "$out" --trained --settings whisper acoustic.{batch_seconds,balance,augmentation} \
  --ignore whisper.training.checkpoint_seconds \
  --reads "$data"/{train,held_out,dev}/{transcripts.tsv,audio.sha256}
reads_checkpoint "$(setting whisper.model)"
launch_training train_whisper nutq train-whisper "${settings[@]}" "$data" "$partial"
