import math
import subprocess
from collections import Counter, defaultdict

import pytest

from nutq.lm.arpa import read_arpa, write_arpa
from nutq.lm.estimation import estimate
from nutq.lm.model import LOG_10
from nutq.lm.tokens import Encoder, verbatim

FOUR_LINES = ["ذهب الولد", "ذهب الولد إلى المدرسة", "نعم", "ذهب الولد"]


def count(lines, order):
    counts = Counter()
    for line in lines:
        words = ("<s>", *line.split(), "</s>")
        counts.update(words[at : at + order] for at in range(len(words) - order + 1))
    counts.pop(("<s>",), None)
    return counts


def by_history(counts):
    followers = defaultdict(list)
    for ngram, seen in counts.items():
        followers[ngram[:-1]].append(seen)
    return followers


def kneser_ney(lines, top):
    """Chen and Goodman's equations, one n-gram at a time."""
    probs = {(): 1 / (len(count(lines, 1)) + 1)}
    for order in range(1, top + 1):
        counts = count(lines, order)
        if order < top:
            contexts = Counter(ngram[1:] for ngram in count(lines, order + 1))
            counts = {g: seen if g[0] == "<s>" else contexts[g] for g, seen in counts.items()}
        n = Counter(counts.values())
        y = n[1] / (n[1] + 2 * n[2])
        discount = {k: k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)}
        followers = by_history(counts)
        for ngram, seen in counts.items():
            others = followers[ngram[:-1]]
            freed = sum(discount[min(other, 3)] for other in others)
            probs[ngram] = (seen - discount[min(seen, 3)] + freed * probs[ngram[1:]]) / sum(others)
    del probs[()]
    return probs


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
def test_kneser_ney_follows_the_equations(order, random_text, build, ngrams):
    lines = random_text(order, sentences=1200, words=3000)
    table, expected = ngrams(build(lines, order)), kneser_ney(lines, order)
    assert table.keys() - expected.keys() == {("<s>",), ("<unk>",)}
    assert max(abs(table[ngram][0] - math.log(prob)) for ngram, prob in expected.items()) < 1e-5


@pytest.mark.parametrize(
    ("order", "tiny"), [(2, False), (3, False), (4, False), (5, False), (2, True), (4, True)]
)
def test_kneser_ney_equals_lmplz(order, tiny, lmplz, random_text, build, ngrams, tmp_path):
    lines = FOUR_LINES if tiny else random_text(order, sentences=1200, words=3000)
    command = [lmplz, f"--order={order}", "--memory=50M", "--discount_fallback"]
    text = "".join(f"{line}\n" for line in lines).encode()
    made = subprocess.run(command, input=text, capture_output=True, check=True)
    (tmp_path / "peer.arpa").write_bytes(made.stdout)
    ours, theirs = ngrams(build(lines, order)), ngrams(read_arpa(tmp_path / "peer.arpa"))
    assert ours.keys() == theirs.keys()
    gaps = (abs(a - b) for ngram in ours for a, b in zip(ours[ngram], theirs[ngram], strict=True))
    assert max(gaps) / LOG_10 < 1e-4


def test_a_discount_of_zero_is_refused(build):
    """These trigrams give D2 = 0, which lmplz takes; nothing but الولد could then follow ذهب."""
    assert build(FOUR_LINES, 3).score(["ذهب", "نعم"]) > -20


def test_katz_follows_the_equations(random_text, build, ngrams):
    lines = random_text(0, sentences=4000, words=3000)
    table, counts = ngrams(build(lines, 2, "katz")), count(lines, 2)
    n, followers = Counter(counts.values()), by_history(counts)
    common = 6 * n[6] / n[1]
    for ngram, seen in counts.items():
        turing = (seen + 1) * n[seen + 1] / n[seen]
        kept = (turing / seen - common) / (1 - common) if seen <= 5 else 1
        others = followers[ngram[:-1]]
        total = sum(others) + (min(others) > 5)
        assert math.exp(table[ngram][0]) == pytest.approx(kept * seen / total, rel=1e-5)


@pytest.mark.parametrize("smoothing", ["kneser_ney", "katz"])
@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
def test_every_history_sums_to_one(order, smoothing, random_text, build, worst_sum):
    closed = ["w0", "w1", "w2"]  # so that some histories are followed by every word
    for words in (None, closed, [*closed, "never", "seen"]):
        assert worst_sum(build(random_text(order, 80, 20), order, smoothing, words)) < 1e-5


@pytest.mark.parametrize("smoothing", ["kneser_ney", "katz"])
@pytest.mark.parametrize("lines", [FOUR_LINES, ["نعم"], ["نعم لا"] * 50])
def test_tiny_text_falls_back_and_says_so(lines, smoothing, worst_sum):
    encoder = Encoder(verbatim)
    made = estimate(encoder.encode(lines), encoder.words, 4, smoothing)
    assert "fixed discounts" in made.remark
    assert worst_sum(made.model) < 1e-5
    assert -100 < made.model.score(["غريب", "نعم", "نعم"]) < made.model.score(lines[0].split())


@pytest.mark.parametrize("order", [1, 4])
def test_kenlm_loads_a_model_of_four_lines(order, kenlm, build, tmp_path):
    model = build(FOUR_LINES, order)
    write_arpa(model, tmp_path / "four.arpa")
    theirs = kenlm.Model(str(tmp_path / "four.arpa")).score("ذهب إلى البيت")
    assert theirs == pytest.approx(model.score(["ذهب", "إلى", "البيت"]) / LOG_10, abs=1e-4)
