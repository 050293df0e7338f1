from itertools import groupby, product
from types import SimpleNamespace

import pytest
import torch

from nutq.acoustic.targets import UnusableError, ctc_loss, frames_needed, target_ids
from nutq.acoustic.task import usable_examples
from nutq.lexicon.units import LetterUnits

UNITS = LetterUnits()
ANY_MARK_ID = len(UNITS.symbols)


def test_a_vowelled_sentence():
    words = ["قَالَ", "لَهُ"]
    assert UNITS.read(target_ids(words, "full", UNITS)) == "قَالَ لَهُ"


def test_a_forgotten_mark_becomes_a_wildcard():
    expected = target_ids(["قَالَ"], "full", UNITS)
    expected[1] = ANY_MARK_ID
    assert target_ids(["قالَ"], "full", UNITS) == expected


@pytest.mark.parametrize(
    ("word", "vowelling"), [("قالَ", "partial"), ("كتب", "full"), ("يَقولُ", "full"), ("12", "full")]
)
def test_unknown_marks_are_never_taught_as_absent(word, vowelling):
    with pytest.raises(UnusableError):
        target_ids([word], vowelling, UNITS)


def test_repeats_need_a_frame_each():
    assert frames_needed([1, 1, 2, 2, 3, 3, 4, 4]) == 12


def test_loss_and_gradient_equal_brute_force():
    torch.manual_seed(0)
    logits = torch.randn(2, 4, len(UNITS.symbols), dtype=torch.double, requires_grad=True)
    letter, frames = UNITS.letter_ids["ب"], [4, 3]
    probs = logits.softmax(2)
    by_label = {
        0: probs[..., 0],
        1: probs[..., letter],
        2: probs[..., list(UNITS.mark_ids[1:])].sum(2),
    }
    expected = -sum(
        sum(
            torch.stack([by_label[label][row, frame] for frame, label in enumerate(path)]).prod()
            for path in product(range(3), repeat=length)
            if [label for label, _ in groupby(path) if label] == [1, 2]
        ).log()
        for row, length in enumerate(frames)
    )
    targets = torch.tensor([letter, ANY_MARK_ID] * 2)
    loss = ctc_loss(
        logits.log_softmax(2), torch.tensor(frames), targets, torch.tensor([2, 2]), UNITS
    )
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(*(torch.autograd.grad(value, logits) for value in (loss, expected)))


def test_utterances_that_cannot_be_trained_on_are_counted():
    def utterance(text, seconds):
        timing = SimpleNamespace(duration=seconds)
        return SimpleNamespace(text=text, supervision=timing, set="s", vowelling="full", clip=None)

    utterances = [
        utterance("قَالَ", 1),
        utterance("قَالَ", 0.08),
        utterance("قَالَ", 31),
        utterance("قال", 1),
    ]
    examples, set_aside = usable_examples(utterances, UNITS)
    assert len(examples) == 1
    assert [why for _, why in set_aside] == [
        "more labels than frames",
        "longer than 30 s",
        "not fully vowelled",
    ]
