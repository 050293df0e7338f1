#!/usr/bin/env bash
# Checks the tagged transcripts, mends stray I- tags, and counts the entities.
#
# usage: steps/prepare_entities.sh [options] DATA OUT
#   DATA                     made by prepare_data.sh, of tables with a column `entities`
#   OUT                      gets train.tsv, dev.tsv and report.md

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
data=$1 out=$2

begin_step "$out" --reads "$data"/{train,held_out,dev,test}/tables
launch prepare_entities nutq prepare-entities "$data" "$partial"
