# shellcheck shell=bash disable=SC2034,SC2154
# There is no speech, so there is no lexicon, acoustic model or search.

stages=(data text text_model export decode score)
needs_corpus=false

stage_data() {
  ((${#corpus[@]} + ${#text[@]})) || usage_error "give some vowelled text with --text or --corpus"
  step import_texts "${text[@]/#/--text=}" "${corpus[@]}" "$work/data"
  step find_overlap "${text[@]/#/--text=}" "$work"/{data,overlap}
}

stage_text() {
  step prepare_text "${text[@]/#/--text=}" "$work"/{data,text}
}

stage_export() {
  step export_text_model "$work"/{text_model,model}
  $dry_run || conclusion=" The model is $work/model"
}

stage_decode() {
  if [[ -d $work/data/test/tables ]]; then step decode_text "$work"/{data,model,decode}; fi
}

stage_score() {
  [[ -d $work/data/test/tables ]] || return 0
  step score --work "$work" "$work"/{data,overlap,decode,score}
  publish_results "$work/score"
}
