#!/usr/bin/env bash
# Defines `recipe_file PATH`, which prints the recipe's own file of that name, or else nutq's.
#
# usage: . utils/recipe_file.sh

recipe_file() {
  if [[ -n ${NUTQ_RECIPE:-} && -e $NUTQ_RECIPE/$1 ]]; then
    printf '%s\n' "$NUTQ_RECIPE/$1"
  elif [[ -e $NUTQ_ROOT/$1 ]]; then
    printf '%s\n' "$NUTQ_ROOT/$1"
  else
    die "neither the recipe nor nutq has $1"
  fi
}
