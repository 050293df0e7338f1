#!/usr/bin/env bash
# Puts `nutq` on PATH and sets NUTQ_ROOT and NUTQ_PYTHON. Every script sources it, and so can you.
#
# usage: . path.sh
#
# The Python environment is the first of:
#   1. your own, if NUTQ_PYTHON names its interpreter: export NUTQ_PYTHON=/path/to/env/bin/python
#      (or put that line in path.local.sh, beside this file, which git ignores);
#   2. the active virtualenv or conda environment, if nutq is installed in it;
#   3. .venv, which utils/setup.sh makes on first use.

NUTQ_ROOT=$(dirname -- "$(realpath -- "${BASH_SOURCE[0]:-$0}")")

if [[ ${BASH_SOURCE[0]:-} == "$0" ]]; then
  # shellcheck source=/dev/null
  . "$NUTQ_ROOT/utils/parse_options.sh"
  usage_error "source it instead of running it"
fi

nutq_choose_python() {
  local venv=$NUTQ_ROOT/.venv active=${VIRTUAL_ENV:-${CONDA_PREFIX:-}}
  if [[ -z ${NUTQ_PYTHON:-} && -n $active && -x $active/bin/nutq ]]; then
    NUTQ_PYTHON=$active/bin/python
  elif [[ ! -d $NUTQ_ROOT/lib ]]; then # an installed package, which brings no environment
    NUTQ_PYTHON=${NUTQ_PYTHON:-python3}
  fi
  NUTQ_PYTHON=${NUTQ_PYTHON:-$venv/bin/python}
  # Set-up ends by copying pyproject.toml, so a failed one and a new dependency both show here.
  if [[ $NUTQ_PYTHON == "$venv/bin/python" ]] &&
    ! { [[ -x $NUTQ_PYTHON ]] && cmp -s "$NUTQ_ROOT/pyproject.toml" "$venv/pyproject.toml"; }; then
    if [[ ${dry_run:-} == true ]]; then # stamps need only the standard library
      NUTQ_PYTHON=$("$NUTQ_ROOT/utils/find_python.sh") || return
    else
      "$NUTQ_ROOT/utils/setup.sh" || return
    fi
  fi
  if [[ -d $NUTQ_PYTHON ]] || ! command -v -- "$NUTQ_PYTHON" >/dev/null; then
    echo "path.sh: NUTQ_PYTHON must name a Python interpreter, and $NUTQ_PYTHON is not one" >&2
    return 1
  fi
}

if [[ -f $NUTQ_ROOT/path.local.sh ]]; then
  # shellcheck source=/dev/null
  . "$NUTQ_ROOT/path.local.sh"
fi
nutq_choose_python || return
export NUTQ_ROOT NUTQ_PYTHON
# By default torch's idle threads spin for so long that any other work slows training fivefold.
export GOMP_SPINCOUNT=${GOMP_SPINCOUNT:-5000}

if [[ $PATH != "$NUTQ_ROOT/utils/bin":* ]]; then
  if [[ -f ${NUTQ_PYTHON%/*}/../pyvenv.cfg ]]; then PATH=${NUTQ_PYTHON%/*}:$PATH; fi
  export PATH=$NUTQ_ROOT/utils/bin:$PATH
fi
if [[ -d $NUTQ_ROOT/lib && ${PYTHONPATH:-}: != "$NUTQ_ROOT/lib":* ]]; then
  export PYTHONPATH=$NUTQ_ROOT/lib${PYTHONPATH:+:$PYTHONPATH}
fi
