#!/usr/bin/env bash
# Runs the acoustic model over one role's speech, in --nj jobs.
#
# usage: steps/compute_posteriors.sh [options] ROLE ACOUSTIC OUT
#   ROLE                     held_out, dev or test in the folder that prepare_data.sh made
#   ACOUSTIC                 made by train_acoustic.sh
#   OUT                      gets a file of posteriors from each job

. "${NUTQ_ROOT:-$(dirname "$0")/..}/utils/step.sh"
role=$1 acoustic=$2 out=$3

begin_step "$out" --reads "$role"/{transcripts.tsv,audio.sha256} "$acoustic" --settings inference
launch JOB=1:"$nj" compute_posteriors.JOB \
  nutq compute-posteriors --job JOB --jobs "$nj" "${settings[@]}" "$role" "$acoustic" "$partial"
