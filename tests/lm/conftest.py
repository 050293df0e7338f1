import random
import shutil

import numpy as np
import pytest

from nutq.lm.estimation import estimate
from nutq.lm.model import BOS, step
from nutq.lm.tokens import Encoder, verbatim
from nutq.tables import write_table


@pytest.fixture(scope="session")
def random_text():
    """Sentences with Zipfian words, each of which leans on the one before."""

    def make(seed, sentences=300, words=60, topic=0):
        generator = random.Random(seed)
        ranks = range(words)
        odds = [1 / (rank + 1) ** 1.2 for rank in ranks]
        lines = []
        for _ in range(sentences):
            line = [topic]
            for rank in generator.choices(ranks, odds, k=generator.randint(1, 9)):
                line.append((rank + (line[-1] + topic) * (generator.random() < 0.3)) % words)
            lines.append(" ".join(f"w{word}" for word in line[1:]))
        return lines

    return make


@pytest.fixture(scope="session")
def build():
    def make(lines, order=3, smoothing="kneser_ney", words=None):
        encoder = Encoder(verbatim, words)
        tokens = encoder.encode(lines)
        return estimate(tokens, encoder.words, order, smoothing).model

    return make


@pytest.fixture(scope="session")
def ngrams():
    """A model as a dictionary: n-gram -> (log probability, back-off weight)."""

    def table(model):
        names = [()]
        for parent, word in zip(model.parents()[1:], model.arrays.word[1:], strict=True):
            names.append((*names[parent], model.words[word]))
        weights = zip(model.arrays.log_prob.tolist(), model.arrays.backoff.tolist(), strict=True)
        return dict(list(zip(names, weights, strict=True))[1:])

    return table


@pytest.fixture(scope="session")
def look_up():
    """The textbook back-off rule, on such a dictionary."""

    def log_prob(table, ngram):
        if ngram in table:
            return table[ngram][0]
        return table.get(ngram[:-1], (0, 0))[1] + log_prob(table, ngram[1:])

    return log_prob


@pytest.fixture(scope="session")
def worst_sum():
    """The furthest from one that any history's probabilities sum."""

    def error(model):
        states = np.flatnonzero(model.arrays.next_state == np.arange(len(model.arrays.word)))
        words = [word for word in range(len(model.words)) if word != BOS]
        log_probs = [[step(model.arrays, state, word)[0] for word in words] for state in states]
        return np.abs(np.exp(log_probs).sum(axis=1) - 1).max()

    return error


@pytest.fixture(scope="session")
def kenlm():
    return pytest.importorskip("kenlm", reason="needs the kenlm package")


@pytest.fixture(scope="session")
def lmplz():
    return shutil.which("lmplz") or pytest.skip("needs lmplz on PATH; see utils/build_lmplz.sh")


@pytest.fixture
def make_data(tmp_path):
    """A data folder with these transcripts, given as role={corpus: sentences}."""

    def make(vowelling="full", **roles):
        for role in ("train", "held_out", "dev"):
            rows = [
                {"set": f"{corpus}/{role}", "vowelling": vowelling, "text": text}
                for corpus, texts in roles.get(role, {}).items()
                for text in texts
            ]
            path = tmp_path / "data" / role / "transcripts.tsv"
            write_table(path, rows, ["set", "vowelling", "text"])
        return tmp_path / "data"

    return make
