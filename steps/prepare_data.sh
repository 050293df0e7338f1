#!/usr/bin/env bash
# Pools the manifests by role, holds out part of train, and reports on the data.
#
# usage: steps/prepare_data.sh [options] MANIFESTS OUT
#   MANIFESTS                made by import_corpus.sh
#   OUT                      gets train/, held_out/, dev/, test/ and report.md

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
manifests=$1 out=$2

# Audio that the import had to write lies among the manifests, so it moves with the work folder.
shopt -s nullglob
written_audio=("$(realpath -m -- "$manifests")"/*/*/audio)

begin_step "$out" --reads "$manifests" --settings data --values "${written_audio[@]}"
launch prepare_data nutq prepare-data "${settings[@]}" "$manifests" "$partial"
