#!/usr/bin/env bash
# Makes the Python 3.9 environment in which the tests run the k2 engine without a GPU. PyPI's k2
# is built for that Python and torch 1.12 alone, so it cannot share nutq's environment.
#
# usage: utils/setup_k2.sh [options] [DIR]
#   DIR            where to make it (default: .venv-k2, where the tests look; for another place,
#                  set NUTQ_K2_PYTHON=DIR/bin/python)
#   --python FILE  a Python 3.9 (default: one on PATH or from pyenv or uv, or else conda-forge's)

set -euo pipefail

python=''
. "$(dirname "$0")/parse_options.sh"
dir=${1:-$(dirname "$0")/../.venv-k2}
unset PYTHONPATH PYTHONHOME
export PIP_USER=0

is_suitable() { "$1" -I -c 'import sys; assert sys.version_info[:2] == (3, 9)' 2>/dev/null; }

make_environment() {
  local candidate conda
  for candidate in "$python" python3.9 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.9*/bin/python \
    "$(uv python find 3.9 2>/dev/null)"; do
    if is_suitable "$candidate" && "$candidate" -m venv "$dir"; then return; fi
  done
  conda=$(command -v micromamba mamba conda | head -n 1) || true
  [[ -n $conda ]] || die "there is no Python 3.9; install one, or name it with --python"
  "$conda" create --quiet --yes --prefix "$(realpath -m -- "$dir")" --override-channels \
    --channel conda-forge python=3.9 pip
}

[[ -z $python ]] || is_suitable "$python" || die "$python is not a Python 3.9"
if ! is_suitable "$dir/bin/python"; then
  [[ -z $(ls -A -- "$dir" 2>/dev/null) ]] || die "$dir is not a Python 3.9 environment; move it away"
  make_environment
  echo '*' >"$dir/.gitignore"
fi

"$dir/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
  k2==1.23.2 'numpy<2'
"$dir/bin/python" -c 'import k2' || die "k2 was installed in $dir, but does not load"
