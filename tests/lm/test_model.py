import random

import numpy as np
import pytest

from nutq.errors import UserError
from nutq.lm.arpa import read_arpa
from nutq.lm.model import NgramModel, start_state, step


def ragged_model(seed, path):
    """Random weights, with suffixes missing and back-off weights on childless n-grams."""
    generator = random.Random(seed)
    levels = [[(word,) for word in ["<unk>", "<s>", "</s>", *"abc"]]]
    for _ in range(3):
        longer = [(*ngram, w) for ngram in levels[-1] if "</s>" not in ngram for w in "abc"]
        levels.append(generator.sample(longer, len(longer) // 2))
    lines = ["\\data\\", *(f"ngram {n}={len(level)}" for n, level in enumerate(levels, 1))]
    table = {}
    for order, level in enumerate(levels, 1):
        lines.append(f"\\{order}-grams:")
        for ngram in level:
            log_prob = -99 if ngram == ("<s>",) else -generator.random()
            backoff = generator.choice([0, generator.uniform(-1, 1)]) * (order < 4)
            table[ngram] = (log_prob * np.log(10), backoff * np.log(10))
            lines.append(f"{log_prob} {' '.join(ngram)} {backoff or ''}")
    path.write_text("\n".join([*lines, "\\end\\"]))
    return read_arpa(path), table


@pytest.mark.parametrize("seed", range(20))
def test_stepping_equals_the_back_off_rule(seed, look_up, tmp_path):
    model, table = ragged_model(seed, tmp_path / "ragged.arpa")
    history, state = ("<s>",), start_state(model.arrays)
    for word in random.Random(seed).choices(["a", "b", "c", "<unk>"], [4, 4, 4, 1], k=100):
        history = (*history[-3:], word)
        log_prob, state = step(model.arrays, state, model.word_ids[word])
        assert log_prob == pytest.approx(look_up(table, history), abs=1e-5)
        assert model.arrays.next_state[state] == state


def test_known_suffixes_give_the_same_links_as_a_search(random_text, build):
    model = build(random_text(0), 4)
    starts = model.level_starts
    backoffs = [model.arrays.backoff[starts[n] : starts[n + 1]] for n in range(1, 5)]
    searched = NgramModel.from_levels(model.words, [model.level(n) for n in range(1, 5)], backoffs)
    assert all(map(np.array_equal, model.arrays, searched.arrays))


def test_a_saved_model_loads_by_memory_map(build, tmp_path):
    model = build(["أ ب\u00a0ج", "ب\u2028 أ"])
    model.save(tmp_path / "model")
    loaded = NgramModel.load(tmp_path / "model")
    assert loaded.words == model.words
    assert all(map(np.array_equal, model.arrays, loaded.arrays))
    assert all(isinstance(array.base, np.memmap) for array in loaded.arrays)
    with pytest.raises(UserError, match="not a language model's folder"):
        NgramModel.load(tmp_path)
