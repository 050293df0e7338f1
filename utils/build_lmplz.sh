#!/usr/bin/env bash
set -euo pipefail

version=0.3.0
usage="Usage: utils/build_lmplz.sh DIR

Builds KenLM's lmplz as DIR/lmplz, from KenLM $version's source on PyPI. It estimates language
models from text too large for memory: put DIR on PATH, or set lm.lmplz=DIR/lmplz.

Needs cmake, a C++ compiler, zlib, and Boost's program_options, system, thread and test libraries
(Debian: cmake g++ zlib1g-dev libboost-{program-options,system,thread,test}-dev)."

case ${1:-} in
  -h | --help) echo "$usage" && exit 0 ;;
esac
[[ $# -eq 1 ]] || { echo "$usage" >&2 && exit 2; }
dir=$1

for tool in cmake c++ python3; do
  command -v "$tool" >/dev/null || { echo "build_lmplz.sh: $tool is missing; see --help" >&2 && exit 1; }
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -m pip download --quiet --no-deps --no-binary kenlm --dest "$scratch" "kenlm==$version"
tar -xzf "$scratch/kenlm-$version.tar.gz" -C "$scratch"

if ! cmake -S "$scratch/kenlm-$version" -B "$scratch/build" -DCMAKE_BUILD_TYPE=Release; then
  echo "build_lmplz.sh: cmake did not find all that lmplz needs; see above, and --help" >&2
  exit 1
fi
cmake --build "$scratch/build" --target lmplz --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
mkdir -p -- "$dir"
cp -- "$scratch/build/bin/lmplz" "$dir/lmplz"
echo "Built $dir/lmplz"
