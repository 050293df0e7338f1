"""Every kind of units, from training targets through the lexicon and the graph back to words."""

import numpy as np
import pytest

from nutq.graphs.decoding import decoding_graph
from nutq.lexicon.building import build_lexicon
from nutq.lexicon.units import make_units
from nutq.lm.estimation import estimate
from nutq.lm.tokens import Encoder, classes
from nutq.search.decoder import decode
from nutq.settings import Settings
from nutq.settings.units import UnitsSettings
from nutq.text import normalize, strip_marks

TEXT = [normalize(line) for line in ("كَتَبَ الطَّالِبُ الدَّرْسَ", "كُتِبَ الدَّرْسُ فِي الْمَدْرَسَةِ")]
WORDS = " ".join(TEXT).split()
NAME = "نَجْوَى"


@pytest.mark.parametrize("kind", ["letters", "pieces", "phones", "graphemes"])
@pytest.mark.parametrize("sentence", [*TEXT, f"كَتَبَ {NAME} الدَّرْسُ"], ids=["1", "2", "listed"])
def test_targets_decode_to_their_sentence(kind, sentence):
    settings, said = Settings(), normalize(sentence)
    units = make_units(WORDS, UnitsSettings(kind))
    counts = dict.fromkeys(WORDS, 1)
    lexicon = build_lexicon(map(strip_marks, WORDS), counts, {}, settings.lexicon, listed=[NAME])
    encoder = Encoder(classes)
    lm = estimate(encoder.encode(TEXT), encoder.words, 2, "kneser_ney").model
    graph = decoding_graph(lexicon, units, lm, settings.graph)

    frames = [
        f
        for unit in [
            unit for word in said.split() for unit in (*units.spell(word)[0][0], units.boundary)
        ][:-1]
        for f in (unit, units.blank)
    ]
    log_probs = np.full((len(frames), len(units.symbols)), -15, np.float32)
    log_probs[range(len(frames)), frames] = 0
    path = decode(graph, log_probs, settings.search).best_path(settings.search.weights)
    heard = path.text
    assert heard == said if units.writes_marks else strip_marks(heard) == strip_marks(said)
