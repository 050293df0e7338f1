#!/usr/bin/env bash
# Pools the manifests by role, holds out part of train, and reports on the data.
#
# usage: steps/prepare_data.sh [options] MANIFESTS OUT
#   MANIFESTS                made by import_corpus.sh
#   OUT                      gets train/, held_out/, dev/, test/ and report.md

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
manifests=$1 out=$2

begin_step "$out" --reads "$manifests" --settings data
launch prepare_data nutq prepare-data "${settings[@]}" "$manifests" "$partial"
