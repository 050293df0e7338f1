#!/usr/bin/env bash
# Gives each word of the vocabulary its vowelled forms and their probabilities.
#
# usage: steps/make_lexicon.sh [options] TEXT VOCABULARY TEXT_MODEL OUT
#   TEXT                     made by prepare_text.sh
#   VOCABULARY               made by choose_vocabulary.sh
#   TEXT_MODEL               made by train_text_model.sh
#   OUT                      gets lexicon.tsv

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
text=$1 vocabulary=$2 text_model=$3 out=$4

begin_step "$out" --reads "$text" "$vocabulary/words.txt" "$text_model" --settings lexicon
setting lexicon.word_lists >"$partial/files_read.txt"
launch make_lexicon nutq make-lexicon "${settings[@]}" "$text" "$vocabulary" "$text_model" "$partial"
