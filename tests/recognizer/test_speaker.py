import numpy as np
import torch

from nutq.acoustic.adaptation import UNSURE, Guessed, SpeakerTransform, fit_transform
from nutq.acoustic.losses import GraphLoss, loss_engine
from nutq.acoustic.pretrained import start_model
from nutq.graphs.vowelling import GivenWord, vowelling_graph
from nutq.lexicon.units import LetterUnits
from nutq.recognizer.speaker import _guesses
from nutq.recognizer.transcript import RecognizedWord, Transcript, spread_words
from nutq.search.hlg import expand
from nutq.settings.acoustic import AcousticSettings, AdaptationSettings

UNITS = LetterUnits()
SPEECH = np.random.default_rng(0).normal(0, 0.1, 16000).astype(np.float32)


def fitted(tiny_whisper, text):
    torch.manual_seed(0)
    model = start_model(AcousticSettings(str(tiny_whisper)), UNITS).requires_grad_(False).eval()
    transform = SpeakerTransform.identity(model)
    plain = model.posteriors(SPEECH).log_probs
    assert np.array_equal(model.posteriors(SPEECH, transform).log_probs, plain)
    fit_transform(transform, model, UNITS, [Guessed(SPEECH, text)], AdaptationSettings())
    assert np.array_equal(model.posteriors(SPEECH).log_probs, plain)
    return plain, model.posteriors(SPEECH, transform).log_probs


def test_a_fitted_transform_makes_the_guess_likelier_and_leaves_the_model_alone(tiny_whisper):
    graph = expand(vowelling_graph([GivenWord("قال", forms={"قَالَ": 0})], UNITS, exact=True))
    before, after = (
        GraphLoss(UNITS, loss_engine("numba")).ctc(torch.tensor(heard)[None], [50], [graph])
        for heard in fitted(tiny_whisper, "قَالَ")
    )
    assert after < before


def test_long_speech_is_cut_between_words_and_unsure_words_are_wildcards():
    words = [("a", 1, 2, 0.9), ("b", 18, 21, 0.2), ("c", 21.4, 22, 0.8), ("d", 45, 46, 0.1)]
    transcript = Transcript([RecognizedWord(*word) for word in words])
    guesses = list(_guesses(np.arange(50 * 16000), transcript, 0.7))
    assert [guess.text for guess in guesses] == [f"a {UNSURE}", "c"]
    spans = [(guess.samples[0] / 16000, (guess.samples[-1] + 1) / 16000) for guess in guesses]
    np.testing.assert_allclose(spans, [(0.5, 21.2), (21.2, 22.5)])


def test_words_share_their_piece_by_length():
    words = [RecognizedWord("a", 1, 1.5, 0.5), RecognizedWord("bcd", 1.5, 3, 0.5)]
    assert spread_words("a bcd", 1.0, 3.0, 0.5) == words
    assert spread_words("", 1.0, 3.0, 0.5) == []
