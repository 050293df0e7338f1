"""Checks that a user's own Python has what a checkout needs, with the extras given as arguments."""

import re
import shlex
import sys
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from nutq.errors import UserError
from nutq.pipeline.entry import run_main

ROOT = Path(__file__).parents[3]


def _is_installed(name: str) -> bool:
    try:
        distribution(name)
    except PackageNotFoundError:
        return False
    return True


def main() -> int:
    try:
        import tomllib
    except ImportError:
        raise UserError(f"{sys.executable} is older than Python 3.11, which nutq needs") from None
    extras = sys.argv[1:]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    requirements = list(project["dependencies"])
    for extra in extras:
        requirements += project["optional-dependencies"][extra]
    names = [re.split(r"[^\w.-]", requirement)[0] for requirement in requirements]
    if missing := [name for name in names if not _is_installed(name)]:
        target = f"{ROOT}[{','.join(extras)}]" if extras else str(ROOT)
        fix = shlex.join([sys.executable, "-m", "pip", "install", "-e", target])
        raise UserError(f"your environment lacks {', '.join(missing)}; run: {fix}")
    return 0


if __name__ == "__main__":
    run_main(main)
