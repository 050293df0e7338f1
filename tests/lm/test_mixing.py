import math

import numpy as np
import pytest

from nutq.lm.arpa import write_arpa
from nutq.lm.mixing import interpolate, with_vocabulary
from nutq.lm.model import SPECIAL_WORDS
from nutq.lm.perplexity import known_word_probs, measure
from nutq.lm.pruning import prune
from nutq.lm.tokens import Encoder, verbatim
from nutq.lm.weights import fit_weights

WORDS = [f"w{index}" for index in range(25)]


@pytest.fixture(scope="module")
def parts(random_text, build):
    kinds = [(4, "kneser_ney"), (2, "katz"), (3, "kneser_ney")]
    return [
        build(random_text(topic, 150, 30, topic), order, smoothing, WORDS)
        for topic, (order, smoothing) in enumerate(kinds)
    ]


@pytest.fixture(scope="module")
def dev(random_text):
    return [line for topic in range(3) for line in random_text(9 + topic, 60, 30, topic)]


def test_each_ngram_gets_the_mixtures_probability(parts, ngrams, look_up, worst_sum):
    weights = [0.5, 0.2, 0.3]
    mixture = interpolate(parts, weights)
    tables, merged = list(map(ngrams, parts)), ngrams(mixture)
    assert merged.keys() == set().union(*tables)
    for ngram, (log_prob, _) in merged.items():
        expected = np.dot(weights, [math.exp(look_up(table, ngram)) for table in tables])
        assert math.exp(log_prob) == pytest.approx(expected, rel=1e-5)
    assert worst_sum(mixture) < 1e-5


def test_the_mixture_beats_each_part(parts, dev):
    tokens = Encoder(verbatim, WORDS).encode(dev)
    mixture = interpolate(parts, fit_weights(known_word_probs(parts, tokens)))
    assert measure(mixture, tokens).perplexity < min(measure(p, tokens).perplexity for p in parts)


@pytest.mark.parametrize("size", [10**6, 400, 30, 0])
def test_kenlm_gives_the_same_perplexity(size, kenlm, parts, dev, tmp_path):
    model = prune(interpolate(parts, [0.5, 0.2, 0.3]), size)
    write_arpa(model, tmp_path / "lm.arpa")
    peer = kenlm.Model(str(tmp_path / "lm.arpa"))
    scores = [score for line in dev for score in peer.full_scores(line)]
    fit = measure(model, Encoder(verbatim, WORDS).encode(dev))
    known = [log10 for log10, _, unknown in scores if not unknown]
    assert fit.perplexity == pytest.approx(10 ** -np.mean(known), rel=1e-5)
    assert fit.perplexity_with_oov == pytest.approx(
        10 ** -np.mean([s[0] for s in scores]), rel=1e-5
    )
    assert fit.oov == pytest.approx(100 * (len(scores) - len(known)) / (len(scores) - len(dev)))


def test_another_vocabulary(parts, ngrams, worst_sum):
    words = [*SPECIAL_WORDS, "new", *reversed(WORDS[:15]), "newer"]
    moved = with_vocabulary(parts[0], words)
    before, after = ngrams(parts[0]), ngrams(moved)
    kept = {ngram for ngram in before if set(ngram) <= set(words)}
    assert after.keys() == kept | {("new",), ("newer",)}
    assert all(after[ngram][0] == before[ngram][0] for ngram in kept if len(ngram) > 1)
    assert after["new",] == after["newer",]
    assert after["new",][0] > -10
    assert worst_sum(moved) < 1e-5


def test_em_finds_the_best_weights_on_a_grid():
    probs = np.random.default_rng(0).random((2, 200)) ** [[1], [2]]
    grid = np.linspace(0, 1, 1001)
    best = grid[np.argmax([np.log([weight, 1 - weight] @ probs).sum() for weight in grid])]
    assert fit_weights(probs)[0] == pytest.approx(best, abs=0.01)


def test_texts_count_by_their_share_and_not_their_length():
    def only(part, tokens):
        return np.tile(np.eye(3)[:, [part]], tokens)

    slices = [only(1, 5), only(2, 5000), only(2, 0)]
    assert fit_weights(only(0, 50), slices, 0.6) == pytest.approx([0.6, 0.2, 0.2])
    assert fit_weights(only(0, 0), slices, 1.0) == pytest.approx([0, 0.5, 0.5], abs=1e-3)
    assert fit_weights(only(0, 50), [], 0.0) == pytest.approx([1, 0, 0], abs=1e-3)
    assert fit_weights(only(0, 0)) == pytest.approx([1 / 3] * 3)
