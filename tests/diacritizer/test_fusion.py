import numpy as np

from nutq.diacritizer.fusion import FusionWeights, gather_evidence
from nutq.graphs.alignment import align_words
from nutq.lexicon.lexicon import Form
from nutq.lexicon.units import LetterUnits
from nutq.text import split_marks

UNITS = LetterUnits()
VERB, PLURAL, PASSIVE = "كَتَبَ", "كُتُبٌ", "كُتِبَ"


def leaning_to(form, probability):
    probs = np.full((3, 15), (1 - probability) / 14)
    probs[range(3), split_marks(form)[1]] = probability
    return np.log(probs)


def sounding_like(form):
    [(ids, _)] = UNITS.spell(form)
    probs = np.full((len(ids), len(UNITS.symbols)), 0.002, np.float32)
    probs[range(len(ids)), ids] = 0.9
    return np.log(probs)


def test_the_weights_decide_between_audio_text_and_lexicon():
    lexicon = {"كتب": [Form(PASSIVE, 1.0, 1000.0)]}
    [word] = gather_evidence("كتب", leaning_to(VERB, 0.9), lexicon)

    def fused(text, lexicon):
        given = [word.weighed(FusionWeights(text, lexicon))]
        return align_words(given, UNITS, sounding_like(PLURAL)).words[0].form

    assert [fused(0, 0), fused(3, 0), fused(0, 3)] == [PLURAL, VERB, PASSIVE]
    assert [word.likeliest(FusionWeights(1, weight)) for weight in (0, 3)] == [VERB, PASSIVE]


def test_a_given_mark_beats_all_evidence():
    lexicon = {"كتب": [Form(VERB, 1.0, 1e6)]}
    [word] = gather_evidence("كتبِ", leaning_to(VERB, 0.999), lexicon)
    alignment = align_words([word.weighed(FusionWeights())], UNITS, sounding_like(VERB))
    assert alignment.words[0].form == word.likeliest(FusionWeights()) == "كَتَبِ"
