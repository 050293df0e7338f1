import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

from nutq.acoustic.seq2seq.pretrained import start_model
from nutq.entities.decoding import TagScores
from nutq.entities.whisper import EntityTranscriber, target_text, with_tags
from nutq.settings.whisper import WhisperSettings

TAGS = ("O", "B-PERS", "I-PERS")
WORDS, WRITTEN = ["قال", "زيد", "علي", "نعم", "عمر"], ("O", "B-PERS", "I-PERS", "O", "B-PERS")


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    make = runpy.run_path(str(Path(__file__).parents[1] / "tiny_whisper.py"))
    folder = make["make_whisper_with_tokenizer"](tmp_path_factory.mktemp("whisper"))
    return start_model(WhisperSettings(model=str(folder))).eval()


def test_a_tag_is_one_token_and_the_others_mean_what_they_did(plain):
    model, text = with_tags(plain, TAGS).eval(), " ".join(WORDS)
    tokens = model.tokens(target_text(WORDS, WRITTEN))
    assert [token for token in tokens if token < plain.end] == plain.tokens(text)[:-1]
    assert len(tokens) == len(plain.tokens(text)) + 3
    states = torch.randn(1, 5, 32)
    before, after = (one.logits(states, torch.tensor([one.tokens(text)])) for one in (plain, model))
    kept = [*range(plain.end), *range(model.end, after.shape[2])]
    assert torch.allclose(before, after[..., kept], atol=1e-5)


def test_each_word_gets_the_tag_that_follows_it(plain, tmp_path):
    with_tags(plain, TAGS).save(tmp_path)
    transcriber = EntityTranscriber.load(tmp_path)
    tokens = transcriber.model.tokens(target_text(WORDS, WRITTEN))
    words, rows = zip(*transcriber.read(tokens, np.eye(tokens[-1] + 1)[tokens]), strict=True)
    assert list(words) == WORDS
    assert TagScores(transcriber.tags, np.array(rows)).best()[0] == WRITTEN
