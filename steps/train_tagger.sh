#!/usr/bin/env bash
# Fine-tunes entities.tagger.encoder to tag text.
#
# usage: steps/train_tagger.sh [options] ENTITIES OUT
#   ENTITIES                 made by prepare_entities.sh
#   OUT                      gets the model, its tokenizer and its training curve

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
entities=$1 out=$2
mapfile -t texts < <(setting entities.tagger.texts)

begin_step "$out" --trained --reads "$entities"/{train,dev}.tsv "${texts[@]}" \
  --settings entities.tagger --ignore entities.tagger.{texts,training.checkpoint_seconds}
reads_checkpoint "$(setting entities.tagger.encoder)"
launch train_tagger nutq train-tagger "${settings[@]}" "$entities"/{train,dev}.tsv "$partial"
