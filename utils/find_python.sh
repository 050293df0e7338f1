#!/usr/bin/env bash
# Prints the path of a Python that nutq supports: 3.11 or 3.12.
#
# usage: utils/find_python.sh

set -euo pipefail
. "$(dirname "$0")/../utils/parse_options.sh"

supported='import sys; assert sys.version_info[:2] in ((3, 11), (3, 12)); print(sys.executable)'
for python in python3 python3.12 python3.11 python; do
  if "$python" -I -c "$supported" 2>/dev/null; then exit; fi
done
die "there is no Python 3.11 or 3.12 on PATH; install one (conda and pyenv need no root)"
