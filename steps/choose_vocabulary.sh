#!/usr/bin/env bash
# Chooses the bare words that the lexicon and the language model know.
#
# usage: steps/choose_vocabulary.sh [options] TEXT OUT
#   TEXT                     made by prepare_text.sh
#   OUT                      gets words.txt

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
text=$1 out=$2

begin_step "$out" --reads "$text" --settings vocabulary lm.arpa
setting lm.arpa >"$partial/files_read.txt"
launch choose_vocabulary nutq choose-vocabulary "${settings[@]}" "$text" "$partial"
