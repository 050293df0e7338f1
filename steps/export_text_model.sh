#!/usr/bin/env bash
# Makes a model folder that diacritizes text alone.
#
# usage: steps/export_text_model.sh [options] TEXT_MODEL OUT
#   TEXT_MODEL               made by train_text_model.sh
#   OUT                      the model folder

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
text_model=$1 out=$2

begin_step "$out" --reads "$text_model" --settings card
launch export_text_model nutq export-text-model "${settings[@]}" "$text_model" "$partial"
