from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch

from nutq.acoustic.encoders.whisper import WhisperEncoder
from nutq.acoustic.model import AcousticModel
from nutq.corpus.audio import SAMPLE_RATE, Clip
from nutq.graphs.decoding import decoding_graph
from nutq.lexicon.lexicon import Form, Lexicon
from nutq.lexicon.units import LetterUnits
from nutq.lm.model import SPECIAL_WORDS, Level, NgramModel
from nutq.recognizer.folder import Tuning, write_tuning
from nutq.settings.acoustic import AdaptationSettings
from nutq.settings.search import GraphSettings, SearchSettings, Weights
from nutq.text import strip_marks
from nutq.text_model.model import TextModel

DEMO = Path(__file__).parents[2] / "egs/demo/corpus/audio"


@pytest.fixture(scope="session")
def make_model():
    """A whole model folder, with random networks."""

    def make(folder, seed=0):
        torch.manual_seed(seed)
        units, encoder = LetterUnits(), WhisperEncoder(20, 16, 1, 16, 1)
        encoder.mel_filters[:] = torch.eye(20).repeat_interleave(11, 1)[:, :201]
        encoder.embed_positions.weight[:] = 0
        encoder.conv1.weight.data *= 10
        acoustic = AcousticModel(encoder, len(units.symbols))
        acoustic.head.weight.data *= 8
        acoustic.head.weight.data[units.blank] = 0
        acoustic.head.bias.data[units.blank] = 10
        torch.manual_seed(0)
        text_model = TextModel(4, 1, 0.0)
        text_model.head.bias.data[0] = -50  # so that it leaves no letter bare
        for name, network in (("acoustic", acoustic), ("text_model", text_model)):
            (folder / name).mkdir(parents=True)
            network.save(folder / name)
        forms = ("قَالَ", "لَا", "مِنْ")
        lexicon = Lexicon({strip_marks(form): [Form(form, 1.0, 1.0)] for form in forms})
        words = [*SPECIAL_WORDS, *lexicon]
        size = len(words)
        unigrams = Level(np.zeros(size, int), np.arange(size), np.full(size, -1.0))
        lm = NgramModel.from_levels(words, [unigrams])
        units.save(folder / "units.json")
        lexicon.write(folder / "lexicon.tsv")
        lm.save(folder / "lm")
        decoding_graph(lexicon, units, lm, GraphSettings()).save(folder / "graph")
        weights = Weights(word=10.0)  # or it would hear nothing
        search = SearchSettings(max_active=30, lattice_beam=3.0, weights=weights)
        adaptation = AdaptationSettings(least_confidence=0.0, steps=4, learning_rate=0.1)
        write_tuning(folder, Tuning(search, weights, adaptation=adaptation))
        return folder

    return make


@pytest.fixture(scope="session")
def model_folder(make_model, tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def clip():
    return DEMO / "test_000.opus"


@pytest.fixture(scope="session")
def talk(tmp_path_factory):
    """A file of synthetic speech with long pauses, and the span of each clip in it."""
    parts, spans = [], []
    for number in range(8):
        speech = Clip(DEMO / f"test_{number:03}.opus").read()
        parts += [np.zeros(2 * SAMPLE_RATE, np.float32), speech]
        end = sum(map(len, parts))
        spans.append(((end - len(speech)) / SAMPLE_RATE, end / SAMPLE_RATE))
    file = tmp_path_factory.mktemp("talk") / "talk.wav"
    soundfile.write(file, np.concatenate(parts), SAMPLE_RATE, "FLOAT")
    return file, spans
