import random
from itertools import product

import numpy as np
import pytest

from nutq.diacritizer.from_text import from_text
from nutq.text import MARKS, is_fully_marked, normalize, split_marks, strip_marks
from nutq.text_model.forms import completions
from nutq.text_model.ngram_search import AFTER_ONE, ALONE, COUNT, GUESSED, IN_CONTEXT

FORMS = [normalize(forms).split() for forms in ("كَتَبَ كُتُبٌ كُتِبَ", "مِنْ مَنْ", "عِلْمٌ عَلِمَ عَلَّمَ عَلَمٍ", "قَدْ")]


def vowelled(model, text):
    return from_text(model, [text])[0]


@pytest.mark.parametrize("order", [1, 2, 3])
def test_posteriors_are_those_of_every_path_summed(make_text_model, order):
    draw = random.Random(order)
    text = [" ".join(draw.choice(draw.choice(FORMS)) for _ in range(4)) for _ in range(60)]
    model = make_text_model(text, network=False, word_order=order)
    for _ in range(5):
        choices = draw.choices(FORMS, k=4)
        paths = list(product(*choices))
        shares = np.exp([model.ngrams.words.score(path) for path in paths])
        marks = np.array([[c for form in path for c in split_marks(form)[1]] for path in paths])
        expected = np.tensordot(shares / shares.sum(), np.eye(len(MARKS))[marks], 1)
        [reading] = model.read([strip_marks(" ".join(paths[0]))])
        np.testing.assert_allclose(reading.evidence[:, IN_CONTEXT], expected, atol=1e-4)


def test_the_context_decides_and_given_marks_guide_their_neighbours(make_text_model):
    text = ["مِنْ عِلْمٍ"] * 30 + ["مَنْ عَلِمَ"] * 10 + ["قَدْ عَلِمَ"] * 10
    model = make_text_model(text, network=False)
    for bare, expected in [("من علم", text[0]), ("قد علم", text[-1]), ("مَن علم", text[30])]:
        assert vowelled(model, bare) == expected
    [last] = model.read(["قد علم"])[0].evidence[-1:]
    assert last[COUNT] == pytest.approx(np.log(51))
    assert last[AFTER_ONE] > 0.9 > last[ALONE].max()


def test_a_new_word_is_vowelled_like_those_it_resembles(make_text_model):
    text = ["مَكْتُوبٌ", "مَضْرُوبٌ", "مَكْسُورٌ", "مَحْسُوبٌ"]
    model = make_text_model(text, network=False)
    assert vowelled(model, "مكسوب") == "مَكْسُوبٌ"
    assert model.read(["مكسوب"])[0].evidence[:, GUESSED] == pytest.approx(1)


def test_a_very_long_word_and_sentence_do_not_underflow(make_text_model):
    [reading] = make_text_model(network=False).read(["ظغ" * 2000 + " قال" * 3000])
    assert reading.evidence[:, IN_CONTEXT].sum(1) == pytest.approx(1, abs=1e-4)


def test_spellings_are_completed_unless_they_are_to_be_copied(make_text_model):
    counts = {"كَتَبَ": 5, "كُتُبٌ": 2, "كُتب": 9, "كتب": 9, "إلَى": 1, "قلمٌ": 1, "12": 1}
    completed = completions(counts)
    assert completed == {"كَتَبَ": "كَتَبَ", "كُتُبٌ": "كُتُبٌ", "كُتب": "كُتُبٌ", "إلَى": "إِلَى"}
    assert all(map(is_fully_marked, completed.values()))
    assert vowelled(make_text_model(["إلَى"], network=False, as_written=True), "إلى") == "إلَى"
