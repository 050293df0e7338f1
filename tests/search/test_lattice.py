"""Posteriors, n-best, oracle and consensus, against every path of small random lattices."""

from collections import defaultdict

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from scipy.special import logsumexp, softmax

from nutq.cli import main
from nutq.search.consensus import confusion_network, consensus, entry_words
from nutq.search.lattice import LATTICE_ARC, SENTENCE_END, Lattice
from nutq.search.lattice_files import save_lattices
from nutq.search.paths import n_best, oracle_errors
from nutq.search.threads import in_threads
from nutq.settings.search import Weights
from nutq.tables import read_table, write_table

WORDS = "بتث"
FORMS = {form: WORDS[form // 2] + "َُ"[form % 2] for form in range(6)}
WEIGHTS = Weights(0.7, 0.4, 0.2)


def lattice_of(words):
    """From (source, target, form, acoustic, LM, pronunciation). Node n stands at frame 10 n - 1."""
    rows = [
        (s, t, 10 * t - 1, 3 + f // 2, f, 10 * s, 10 * t - 1, *rest) for s, t, f, *rest in words
    ]
    last = rows[-1][1]
    rows.append((last, last + 1, 10 * last + 1, SENTENCE_END, SENTENCE_END, 0, 0, 0, -1, 0))
    return Lattice(np.array(rows, LATTICE_ARC), FORMS)


@pytest.fixture(params=range(8))
def lattice(request):
    rng = np.random.default_rng(request.param)
    return lattice_of(
        (source, target, form, *-3 * rng.random(3))
        for target in range(1, 6)
        for source in range(max(0, target - 3), target)
        for form in rng.choice(6, 2, replace=False)
    )


def every_path(lattice):
    """The arcs, bare words and score of each."""
    reaching = {0: [((), "", 0.0)]}
    for i, (source, target, _, _, form, _, _, *scores) in enumerate(lattice.arcs.tolist()):
        word = WORDS[form // 2] if form >= 0 else ""
        score = np.dot(scores, [1, 0.7, 0.4]) + 0.2 * len(word)
        reaching.setdefault(target, []).extend(
            ((*arcs, i), words + word, total + score) for arcs, words, total in reaching[source]
        )
    return reaching[max(reaching)]


@pytest.mark.parametrize("scale", [1.0, 0.3])
def test_total_and_posteriors_equal_brute_force(lattice, scale):
    paths, _, scores = zip(*every_path(lattice), strict=True)
    expected = np.zeros(len(lattice.arcs))
    for path, share in zip(paths, softmax(scale * np.array(scores)), strict=True):
        expected[list(path)] += share
    posteriors, total = lattice.posteriors(WEIGHTS, scale)
    assert total == pytest.approx(logsumexp(scale * np.array(scores)))
    assert posteriors == pytest.approx(expected)


def test_n_best_equals_brute_force(lattice):
    best = defaultdict(lambda: -np.inf)
    for _, words, score in every_path(lattice):
        best[words] = max(best[words], score)
    expected = sorted(best.items(), key=lambda item: -item[1])
    found = n_best(lattice, WEIGHTS, 10**4)
    assert [hypothesis.text[::3] for hypothesis in found] == [words for words, _ in expected]
    assert [hypothesis.score for hypothesis in found] == pytest.approx([s for _, s in expected])
    assert [h.text for h in n_best(lattice, WEIGHTS, 1)] == [lattice.best_path(WEIGHTS).text]


def test_n_best_of_equal_paths_does_not_try_them_all():
    flat = lattice_of((n, n + 1, form, -0.1, -0.3, 0) for n in range(200) for form in range(6))
    assert len({hypothesis.text for hypothesis in n_best(flat, WEIGHTS, 20)}) == 20


@pytest.mark.parametrize("said", ["", "ب", "ثبجت", "ببتتثثبب"])
def test_oracle_equals_brute_force(lattice, said):
    fewest = min(Levenshtein.distance(said, words) for _, words, _ in every_path(lattice))
    assert oracle_errors(lattice, list(said)) == fewest


def test_a_network_holds_every_path_and_the_expected_count_of_each_word(lattice):
    network = confusion_network(lattice, WEIGHTS)
    words = np.array(entry_words(lattice, network))
    assert np.bincount(network["slot"], network["posterior"]).max() <= 1 + 1e-9
    _, texts, scores = zip(*every_path(lattice), strict=True)
    for word in WORDS:
        expected = softmax(scores) @ [text.count(word) for text in texts]
        assert network["posterior"][words == word].sum() == pytest.approx(expected)
    for text in set(texts):
        slots = (set(words[network["slot"] == slot]) for slot in np.unique(network["slot"]))
        assert all(any(word in slot for slot in slots) for word in text)


def test_consensus_sums_a_class_over_its_forms_and_drops_an_unlikely_word():
    shares = np.log([0.4, 0.35, 0.25])
    rows = [(0, 1, 0), (0, 1, 2), (0, 1, 3)]
    split = lattice_of((*row, share, 0, 0) for row, share in zip(rows, shares, strict=True))
    assert split.best_path(WEIGHTS).text == "بَ"
    chosen = consensus(confusion_network(split, WEIGHTS))
    assert entry_words(split, chosen) == ["ت"]
    assert chosen["posterior"] == pytest.approx([0.6])

    rows = [(0, 1, 0, np.log(0.3), 0, 0), (1, 2, 2, 0, 0, 0), (0, 2, 2, np.log(0.7), 0, 0)]
    extra = lattice_of(rows)
    extra.arcs["start"][2] = 10  # after silence
    chosen = consensus(confusion_network(extra, Weights(1, 1, 0)))
    assert (entry_words(extra, chosen), chosen["posterior"]) == (["ت"], pytest.approx([1]))


def test_threads_keep_the_order_and_pass_on_an_error():
    assert list(in_threads(abs, range(-100, 0))) == list(range(100, 0, -1))
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda number: 1 / number, range(-50, 50)))


@pytest.fixture
def view(tmp_path):
    rows = [(0, 1, 0, -1, -2, -0.5), (0, 1, 2, -3, -2, 0), (1, 2, 5, -1, -1, 0)]
    save_lattices(tmp_path / "in.npz", {"آية 1": lattice_of(rows)})

    def run(name, *options):
        weights = [f"--set=search.weights.{key}" for key in ("lm=1", "pronunciation=1", "word=0")]
        files = [tmp_path / "in.npz", "--output", tmp_path / "out.tsv"]
        main(["lattice", name, *weights, *map(str, [*files, *options])])
        return tmp_path / "out.tsv"

    return run


def test_the_command_shows_saved_lattices(view, tmp_path):
    def column(name, file):
        return [row[name] for row in read_table(file, [name])]

    assert column("total", view("best")) == [f"{np.logaddexp(-6.5, -8):.4f}"]
    assert column("text", view("n-best")) == ["بَ ثُ", "تَ ثُ"]
    assert column("text", view("consensus")) == ["ب ث"]
    assert column("posterior", view("network")) == ["0.8176", "0.1824", "1.0000"]
    assert column("posterior", view("arcs")) == ["0.8176", "0.1824", "1.0000", "1.0000"]
    write_table(tmp_path / "said.tsv", [{"id": "آية 1", "text": "تَ ث، ج"}])
    assert column("errors", view("oracle", "--references", tmp_path / "said.tsv")) == ["1"]


def test_the_command_writes_kaldis_text_form(view, tmp_path):
    ten = "_".join("1" * 10)
    assert view("kaldi", "--words", tmp_path / "words.txt").read_text() == (
        f"آية_1\n0\t1\t1\t2.5000,1.0000,{ten}\n0\t1\t2\t2.0000,3.0000,{ten}\n"
        f"1\t2\t3\t1.0000,1.0000,{ten}\n2\t3\t0\t1.0000,0.0000,\n3\t0,0,\n\n"
    )
    assert (tmp_path / "words.txt").read_text() == "<eps> 0\nبَ 1\nتَ 2\nثُ 3\n"


def test_the_command_refuses_other_files_and_keeps_its_input(view, tmp_path):
    with pytest.raises(SystemExit, match="would overwrite an input"):
        view("kaldi", "--words", tmp_path / "in.npz")
    same = ["--words", str(tmp_path / "both"), "--output", str(tmp_path / "both")]
    with pytest.raises(SystemExit, match="different files"):
        main(["lattice", "kaldi", str(tmp_path / "in.npz"), *same])
    (tmp_path / "in.npz").write_text("id\ttext\n")
    with pytest.raises(SystemExit, match="not a file of lattices"):
        view("best")
