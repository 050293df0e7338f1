import numpy as np
import pytest
import torch

from nutq.acoustic.losses import GraphLoss, loss_engine
from nutq.acoustic.model import FRAME_RATE
from nutq.acoustic.pretrained import start_model
from nutq.acoustic.targets import target_words
from nutq.entities.ctc import EntityCtcModel, TaggedPosteriors
from nutq.entities.ctc_task import tagged_graph
from nutq.lexicon.units import LetterUnits
from nutq.recognizer.transcript import greedy_words
from nutq.search.hlg import expand
from nutq.settings.acoustic import AcousticSettings

UNITS, TAGS = LetterUnits(), ("O", "B-PERS", "I-PERS")
PLAIN = len(UNITS.symbols)
WORDS = ["قَالَ", "زَيْدُ", "بْنُ", "عَمْرٍ"]


def labels(tags):
    endings = (UNITS.boundary, PLAIN, PLAIN + 1)
    spelt = zip(WORDS, tags, strict=True)
    return [unit for word, tag in spelt for unit in (*UNITS.spell(word)[0][0], endings[tag])]


def loss(text, tags, log_probs):
    graph = tagged_graph(target_words(text, "full", UNITS, None), tags, UNITS, PLAIN + 2)
    return GraphLoss(UNITS, loss_engine("numba")).ctc(log_probs, [40], [expand(graph)]).item()


@pytest.mark.parametrize("tags", [(0, 1, 2, 2), (1, 0, 1, 0)])
def test_the_loss_is_torchs_with_a_tag_after_each_word(tags):
    torch.manual_seed(0)
    log_probs, target = torch.randn(1, 40, PLAIN + 2).log_softmax(2), torch.tensor([labels(tags)])
    expected = torch.nn.functional.ctc_loss(
        log_probs.transpose(0, 1), target, [40], [target.shape[1]], reduction="sum"
    )
    assert loss(" ".join(WORDS), tags, log_probs) == pytest.approx(expected.item(), rel=1e-5)


def test_a_number_absorbs_any_speech_and_still_takes_its_tag():
    said = torch.eye(PLAIN + 2)[[*labels((0, 0, 0, 1)), *[0] * 40][:40]]
    log_probs = (30 * said).log_softmax(1)[None]
    assert loss("قَالَ 12", (0, 1), log_probs) < 0.1 < 10 < loss("قَالَ 12", (0, 2), log_probs)


@pytest.mark.parametrize("pool_after", [0, 1])
def test_a_new_model_hears_words_as_its_start_did(tiny_whisper, tmp_path, pool_after):
    settings = AcousticSettings(encoder=str(tiny_whisper), context=8, pool_after=pool_after)
    plain = start_model(settings, UNITS).eval()
    EntityCtcModel.start(plain, UNITS.boundary, TAGS).save(tmp_path)
    model = EntityCtcModel.load(tmp_path)
    samples = np.random.default_rng(0).normal(0, 0.1, 8000).astype(np.float32)
    heard = TaggedPosteriors(model.posteriors(samples).log_probs, model.tags, UNITS.boundary)
    assert model.tags == TAGS
    assert np.allclose(
        heard.without_tags().log_probs, plain.posteriors(samples).log_probs, atol=0.01
    )


@pytest.mark.parametrize(
    ("written", "expected"),
    [((0, 1, 2, 2), "O B-PERS I-PERS I-PERS"), ((0, 0, 2, 0), "O O B-PERS O")],
)
def test_words_are_found_without_their_tags_and_then_get_valid_ones(written, expected):
    frames = 9 * np.eye(PLAIN + 2)[np.repeat(labels(written), 2)]
    frames[frames[:, PLAIN + 1] > 0, PLAIN] = 7  # B- is the runner-up to I-
    log_probs = torch.tensor(frames).float().log_softmax(1).numpy()
    heard = TaggedPosteriors(log_probs, TAGS, UNITS.boundary)
    words = list(greedy_words(heard.without_tags().log_probs, UNITS))
    assert [word.text for word in words] == WORDS
    tags, _ = heard.scores([(word.start, word.end) for word in words]).best()
    assert " ".join(tags) == expected
    assert heard.scores([]).best()[0] == ()
    assert len(heard.scores([(0, len(frames) / FRAME_RATE + 1)]).best()[0]) == 1
