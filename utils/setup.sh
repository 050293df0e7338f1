#!/usr/bin/env bash
# Makes the checkout's Python environment, .venv, without root. run.sh calls it on first use.
#
# usage: utils/setup.sh [options] [cpu|cuda]
#   cpu           torch without CUDA
#   cuda          CUDA torch, torchaudio and k2, even where there is no GPU, as on a login node
#                 (default: as last time, or else cuda if this machine has a GPU)
#   --extra NAME  also an extra of pyproject.toml, such as test or lint; may be repeated

set -euo pipefail

extra=()
. "$(dirname "$0")/parse_options.sh"
asked=${1:-}
[[ $asked =~ ^(cpu|cuda|)$ ]] || usage_error "the device is cpu or cuda, not $asked"

cpu_torch=2.13.0
cuda_torch=2.11.0 # k2 has one wheel per build of torch
cuda_build=cu128
k2=1.24.4.dev20260625
torch_index=https://download.pytorch.org/whl
k2_index=https://k2-fsa.github.io/k2/cuda.html

cd "$(dirname "$0")/.."
[[ -f pyproject.toml ]] || die "only a checkout needs set-up; an installed nutq has its environment"
unset PYTHONPATH PYTHONHOME
export PIP_USER=0
venv=$PWD/.venv
log=$PWD/.venv.log

say() { echo "setup.sh: $*" >&2; }

logged() {
  echo "# $*" >>"$log"
  "$@" >>"$log" 2>&1
}

fail() {
  tail -n 15 "$log" >&2
  die "$1. The whole log is $log. Mend that, and run the same command again."
}

pip_install() { logged "$venv/bin/python" -m pip install "$@"; }

# An index that cannot be reached should cost seconds, not minutes.
pip_try() { pip_install --retries 1 --timeout 10 "$@"; }

choose_device() {
  if [[ -n $asked ]]; then
    echo "$asked"
  elif [[ -n $installed_for ]]; then
    echo "$installed_for"
  elif [[ $(nvidia-smi -L 2>/dev/null) == GPU* ]]; then
    echo cuda
  else
    echo cpu
  fi
}

make_venv() {
  local python
  python=$(utils/find_python.sh)
  say "making $venv for $device; this takes a few minutes, and the log is $log"
  rm -rf "$venv" && mkdir "$venv"
  echo "$device" >"$venv/device"
  logged "$python" -m venv "$venv" && return
  # Debian leaves ensurepip out of its Python, and adding it takes root.
  logged "$python" -m venv --without-pip "$venv" &&
    logged "$python" -m pip --python "$venv/bin/python" install pip && return
  fail "$python cannot make a virtual environment: it lacks the module venv, or both ensurepip and
pip (on Debian and Ubuntu, the package python3-venv)"
}

install_cpu_torch() {
  pip_try --no-deps --index-url "$torch_index/cpu" "torch==$cpu_torch+cpu" && return
  say "the CPU build of torch could not be had; taking the plain build, with 3 GB of unused CUDA"
  pip_install "torch==$cpu_torch" || fail "torch could not be installed"
}

install_cuda_torch() {
  local packages=("torch==$cuda_torch" "torchaudio==$cuda_torch") cuda
  if ! pip_try --index-url "$torch_index/$cuda_build" "${packages[@]}"; then
    say "the $cuda_build build of torch could not be had; taking the plain build"
    pip_install "${packages[@]}" || fail "CUDA torch and torchaudio could not be installed"
  fi
  cuda=$("$venv/bin/python" -c 'import torch; print(torch.version.cuda)' 2>>"$log") ||
    fail "torch does not load"
  pip_try --no-deps --find-links "$k2_index" "k2==$k2+cuda$cuda.torch$cuda_torch" && return
  [[ -z $asked ]] || fail "k2 for CUDA $cuda could not be installed from $k2_index"
  say "k2 could not be installed from $k2_index; going on without it"
  echo cuda-without-k2 >"$venv/device" # so that asking for cuda tries again
}

is_ready() {
  local name
  for name in pyproject "${extra[@]}"; do cmp -s pyproject.toml "$venv/$name.toml" || return; done
}

exec {lock}>>.venv.lock
flock --nonblock "$lock" || { say "waiting for another set-up to end" && flock "$lock"; } || true

installed_for=$(cat "$venv/device" 2>/dev/null) || true
device=$(choose_device)
if [[ -z $installed_for && -x $venv/bin/python ]]; then
  afresh=false # someone else's environment, which is added to and never deleted
elif [[ $device == "$installed_for" && -x $venv/bin/python && -f $venv/pyproject.toml ]]; then
  afresh=false
elif [[ -z $installed_for && -n $(ls -A "$venv" 2>/dev/null) && ! -e $venv/device ]]; then
  die "$venv is not a Python environment; move it away"
else
  afresh=true # an install that was cut short can leave half a package, which pip would not mend
fi
if ! $afresh && is_ready; then exit; fi

if [[ " ${extra[*]} " == *" test "* ]] && ! command -v "${CXX:-c++}" >/dev/null; then
  die "the tests compare with KenLM, which needs a C++ compiler, and there is no ${CXX:-c++} on PATH"
fi

: >"$log"
if $afresh; then
  device=${device%-without-k2}
  make_venv
  say "installing torch"
  if [[ $device == cpu ]]; then install_cpu_torch; else install_cuda_torch; fi
fi

extras=$(IFS=, && echo "${extra[*]}")
say "installing nutq${extras:+[$extras]} and what it needs"
pip_install --editable ".${extras:+[$extras]}" || fail "pip could not install the dependencies"
logged "$venv/bin/python" -c 'import lhotse, numba, soundfile, torch, transformers' ||
  fail "the installed packages do not load"

for name in "${extra[@]}" pyproject; do cp pyproject.toml "$venv/$name.toml"; done
say "ready"
