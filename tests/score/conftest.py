import random
import re
import shutil
import subprocess

import pytest

from nutq.text import MARKS


@pytest.fixture
def random_pairs():
    """Makes normalized references, and hypotheses with errors of every kind in them."""

    def make(seed, size=40, letters="بتكلمن"):
        rng = random.Random(seed)

        def word(bare=None):
            bare = bare or rng.choices(letters, k=rng.randint(1, 4))
            return "".join(letter + rng.choice(MARKS) for letter in bare)

        def heard(said):
            remarked = word([letter for letter in said if letter in letters])
            return rng.choice([said] * 4 + [remarked, word(), "", f"{said} {word()}"])

        references = [[word() for _ in range(rng.randint(1, 9))] for _ in range(size)]
        hypotheses = [" ".join(map(heard, words)).split() for words in references]
        return list(map(" ".join, references)), list(map(" ".join, hypotheses))

    return make


@pytest.fixture
def sclite():
    """Runs NIST's scorer, and gives [substitutions, insertions, deletions] and correct words."""
    if not shutil.which("sctk"):
        pytest.skip("sctk is not installed")

    def run(references, hypotheses):
        command = ["sctk", "sclite", "-r", references, references.suffix[1:]]
        command += ["-h", hypotheses, hypotheses.suffix[1:], "-e", "utf-8"]
        command += ["-i", "spu_id"] * (references.suffix == ".trn") + ["-o", "pralign", "stdout"]
        printed = subprocess.run(command, capture_output=True, check=True).stdout
        found = re.findall(rb"\(#C #S #D #I\) (\d+) (\d+) (\d+) (\d+)", printed)
        return [([int(s), int(i), int(d)], int(c)) for c, s, d, i in found]

    return run
