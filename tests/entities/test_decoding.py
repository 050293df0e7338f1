from itertools import product

import numpy as np
import pytest

from nutq.entities.decoding import TagScores
from nutq.text.tags import Tagged

TAGS = ("O", "B-A", "I-A", "B-B", "I-B")


@pytest.mark.parametrize("seed", range(25))
def test_the_best_sequence_is_the_likeliest_valid_one(seed):
    words = seed % 5
    probabilities = np.random.default_rng(seed).dirichlet(np.full(len(TAGS), 0.5), words)
    valid = [x for x in product(TAGS, repeat=words) if not Tagged(("w",) * words, x).strays]

    def each(tags):
        return [row[TAGS.index(tag)] for row, tag in zip(probabilities, tags, strict=True)]

    tags, sureness = TagScores(TAGS, probabilities).best()
    assert tags == max(valid, key=lambda tags: np.prod(each(tags)))
    assert sureness.tolist() == each(tags)


def test_a_certain_stray_tag_still_gives_a_valid_sequence():
    tags, _ = TagScores(TAGS, np.eye(5)[[2, 4]]).best()
    assert not Tagged(("w", "w"), tags).strays
