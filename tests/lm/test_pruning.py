import math
import shutil
import subprocess

import pytest

from nutq.lm.arpa import read_arpa, write_arpa
from nutq.lm.perplexity import measure
from nutq.lm.pruning import prune
from nutq.lm.tokens import Encoder, verbatim


@pytest.mark.parametrize("smoothing", ["kneser_ney", "katz"])
@pytest.mark.parametrize(("size", "order"), [(0, 4), (1, 4), (100, 4), (700, 4), (150, 2), (9, 1)])
def test_a_pruned_model_is_whole(size, order, smoothing, random_text, build, ngrams, worst_sum):
    model = build(random_text(0, 150, 25), 4, smoothing)
    pruned = prune(model, size, order)
    assert pruned.order <= order
    assert pruned.counts[0] == model.counts[0]
    assert sum(pruned.counts[1:]) == min(size, sum(model.counts[1:order]))
    assert worst_sum(pruned) < 1e-5
    kept, every = ngrams(pruned), ngrams(model)
    assert all(ngram[1:] in kept for ngram in kept if len(ngram) > 1)
    assert all(kept[ngram][0] == pytest.approx(every[ngram][0], abs=1e-5) for ngram in kept)


@pytest.mark.parametrize("seed", range(3))
def test_what_goes_adds_least_relative_entropy(seed, random_text, build, ngrams, look_up):
    model = build(random_text(seed, 60, 15), 2)
    table = ngrams(model)
    words = [word for word in model.words if word != "<s>"]
    unigram = {word: math.exp(table[word,][0]) for word in words}

    def added_entropy(history, lost):
        before = {word: math.exp(look_up(table, (history, word))) for word in words}
        backing_off = [word for word in words if word == lost or (history, word) not in table]
        weight = sum(map(before.get, backing_off)) / sum(map(unigram.get, backing_off))
        divergence = sum(before[w] * math.log(before[w] / weight / unigram[w]) for w in backing_off)
        return unigram["</s>" if history == "<s>" else history] * divergence

    kept = ngrams(prune(model, 40))
    costs = {ngram: added_entropy(*ngram) for ngram in table if len(ngram) == 2}
    dearest_lost = max(cost for ngram, cost in costs.items() if ngram not in kept)
    assert dearest_lost <= min(cost for ngram, cost in costs.items() if ngram in kept) + 1e-8


@pytest.mark.skipif(not shutil.which("ngramshrink"), reason="needs OpenGrm's ngramshrink on PATH")
@pytest.mark.parametrize("theta", [1e-5, 1e-4])
def test_no_worse_than_opengrm_at_equal_size(theta, random_text, build, tmp_path):
    model = build(random_text(0, 4000, 500), 4)
    write_arpa(model, tmp_path / "full.arpa")
    for command in (
        "ngramread --ARPA full.arpa full.fst",
        f"ngramshrink --method=relative_entropy --theta={theta} full.fst peer.fst",
        "ngramprint --ARPA peer.fst peer.arpa",
    ):
        subprocess.run(command.split(), cwd=tmp_path, check=True)
    peer = read_arpa(tmp_path / "peer.arpa")
    assert sum(peer.counts) < sum(model.counts) / 2
    ours, theirs = (
        measure(each, Encoder(verbatim, each.words).encode(random_text(1, 1000, 500))).perplexity
        for each in (prune(model, sum(peer.counts[1:])), peer)
    )
    assert ours <= 1.02 * theirs
