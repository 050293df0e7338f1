#!/usr/bin/env bash
# Estimates an n-gram model per source, mixes them, and prunes a copy for the first pass.
#
# usage: steps/train_lm.sh [options] TEXT VOCABULARY OUT
#   TEXT                     made by prepare_text.sh
#   VOCABULARY               made by choose_vocabulary.sh
#   OUT                      gets full and first_pass, each as ARPA and as arrays, and report.md
#   --over TOKENS            classes, forms or pieces (default: the setting lm.over)
#   --units FILE             the units.json that has the pieces

over='' units=''
. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
text=$1 vocabulary=$2 out=$3

begin_step "$out" --reads "$text" "$vocabulary/words.txt" ${units:+"$units"} --values "$over" \
  --settings lm --ignore lm.lmplz lm.lmplz_memory
setting lm.arpa >"$partial/files_read.txt"
launch train_lm nutq train-lm "${settings[@]}" ${over:+"--over=$over"} \
  ${units:+"--units=$units"} "$text" "$vocabulary" "$partial"
