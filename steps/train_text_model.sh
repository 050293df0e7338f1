#!/usr/bin/env bash
# Trains the text-only diacritizer.
#
# usage: steps/train_text_model.sh [options] TEXT OUT
#   TEXT                     made by prepare_text.sh
#   OUT                      gets the model and its training curve

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
text=$1 out=$2

begin_step "$out" --trained --reads "$text" --settings text_model \
  --ignore text_model.training.checkpoint_seconds
launch train_text_model nutq train-text-model "${settings[@]}" "$text" "$partial"
