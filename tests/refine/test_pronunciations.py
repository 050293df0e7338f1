import numpy as np
import pytest

from nutq.lexicon.lexicon import Form, Lexicon
from nutq.lexicon.units import make_units
from nutq.refine.pronunciations import reestimate, spoken_forms
from nutq.settings.units import UnitsSettings

LEXICON = Lexicon(
    {
        "من": [Form("مِنْ", 0.9, 90), Form("مَنْ", 0.1, 10)],
        "كتب": [Form("كَتَبَ", 0.6, 6), Form("كُتِبَ", 0.3, 3), Form("كُتُبِ", 0.1, 1)],
        "هذا": [Form("هَٰذَا", 1, 5)],
    }
)


def saying(sentence, units):
    """Log posteriors that spell the sentence, with a blank after each unit."""
    ids = [unit for word in sentence.split() for unit in (*units.spell(word)[0][0], units.boundary)]
    frames = [frame for unit in ids[:-1] for frame in (unit, units.blank)]
    log_probs = np.full((len(frames), len(units.symbols)), -12, np.float32)
    log_probs[range(len(frames)), frames] = 0
    return lambda: log_probs


@pytest.fixture(params=["letters", "pieces", "phones"])
def units(request):
    return make_units([], UnitsSettings(request.param))


def test_the_audio_chooses_among_the_forms(units):
    said = "مَنْ كُتِبَ هَٰذَا"
    assert spoken_forms("من كتب هذا؟", LEXICON, units, saying(said, units)) == said.split()


def test_written_marks_bind_and_unknown_words_are_passed_over(units):
    listen = saying("مَنْ زَارَ كَتَبَ", units)
    assert spoken_forms("من زار كُتب", LEXICON, units, listen) == ["مَنْ", "زار", "كُتِبَ"]


def test_marks_that_leave_no_choice_need_no_audio(units):
    assert spoken_forms("مَنْ كَتب هَذَا", LEXICON, units, pytest.fail) == ["مَنْ", "كَتَبَ", "هَٰذَا"]


def test_words_that_do_not_fit(units):
    assert spoken_forms("من كتب من كتب", LEXICON, units, saying("مَنْ", units)) is None


def test_counts_are_weighed_against_the_old_probabilities():
    lexicon = reestimate(LEXICON, {"مَنْ": 14, "مِنْ": 1, "زار": 3}, lexicon_weight=5)
    assert lexicon["من"] == (Form("مَنْ", 14.5 / 20, 10), Form("مِنْ", 5.5 / 20, 90))
    assert [form.probability for form in lexicon["كتب"]] == pytest.approx([0.6, 0.3, 0.1])
