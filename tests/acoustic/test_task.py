import random

import pytest

from nutq.acoustic.model import AcousticModel
from nutq.acoustic.task import CtcTask, Example
from nutq.lexicon.units import LetterUnits
from nutq.settings.models import AcousticSettings


@pytest.mark.parametrize(("count", "seconds"), [(1, 20), (3, 20), (300, 20), (300, 200)])
def test_an_epoch_and_dev_hold_every_example_once(count, seconds):
    draw = random.Random(0)
    examples = [Example(None, draw.randrange(50, 1500), [number]) for number in range(count)]
    model = AcousticModel({"bins": 8, "width": 8, "heads": 1, "hidden": 8, "layers": 1}, 3)
    settings = AcousticSettings(batch_seconds=seconds)
    task = CtcTask(model, LetterUnits(), examples, examples, settings)
    for batches in (task.train_batches(0), task.train_batches(1), task.dev_batches()):
        assert sorted(e.target[0] for batch in batches for e in batch) == list(range(count))
    assert task.train_batches(1) == task.train_batches(1)
