#!/usr/bin/env bash
# Named entities from speech on CV-18 NER, with the checkpoints of Saidi et al.
#
# usage: egs/cv18_ner/run.sh --corpus DIR [options of run.sh]

exec "$(dirname "$0")/../../run.sh" --recipe cv18_ner "$@"
