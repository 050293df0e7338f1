import json
import random
from dataclasses import replace

import pytest
import torch

from nutq.errors import UserError
from nutq.settings.models import TrainingSettings
from nutq.training.loop import Task, rate_share, seed_everything, train
from nutq.training.weights import StoredModel

SETTINGS = TrainingSettings(epochs=6, learning_rate=0.1, evaluations=6, checkpoint_seconds=0)


class Line(StoredModel):
    def __init__(self):
        super().__init__({})
        self.dropout, self.linear = torch.nn.Dropout(0.05), torch.nn.Linear(1, 1)

    def forward(self, x):
        return self.linear(self.dropout(x))


class Regression(Task):
    """y = 2x, with noise from each source of randomness that a real task uses."""

    def __init__(self, fail_at=None, dev_slope=2.0):
        seed_everything(0)
        self.model = Line()
        self.fail_at, self.dev_slope, self.seen = fail_at, dev_slope, []

    def train_batches(self, seed):
        xs = random.Random(seed).sample(range(-10, 10), 20)
        return [xs[start : start + 4] for start in range(0, 20, 4)]

    def dev_batches(self):
        return [[-5, 5]]

    def collate(self, examples, augment):
        x = torch.tensor(examples)[:, None] / 10
        if not augment:
            return {"x": x, "y": self.dev_slope * x}
        if len(self.seen) == self.fail_at:
            raise KeyboardInterrupt
        self.seen.append(examples)
        return {"x": x, "y": 2 * x + 0.01 * (torch.randn(1) + random.random())}

    def loss(self, batch):
        return ((self.model(batch["x"]) - batch["y"]) ** 2).sum(), torch.tensor(len(batch["x"]))


def curve(folder):
    return [json.loads(line) for line in (folder / "curve.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("step", [1, 5, 13, 29])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, step):
    train(whole := Regression(), SETTINGS, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(first := Regression(fail_at=step), SETTINGS, tmp_path / "broken")
    train(second := Regression(), SETTINGS, tmp_path / "broken")
    assert first.seen + second.seen == whole.seen
    assert all(map(torch.equal, second.model.parameters(), whole.model.parameters()))
    assert curve(tmp_path / "broken") == curve(tmp_path / "whole")


def test_a_truncated_checkpoint_starts_again(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(Regression(fail_at=7), SETTINGS, tmp_path)
    checkpoint = tmp_path / "checkpoint.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    train(task := Regression(), SETTINGS, tmp_path)
    assert len(task.seen) == 30


def test_a_failure_to_save_the_model_costs_no_training(tmp_path):
    (tmp_path / "config.json").mkdir()
    with pytest.raises(IsADirectoryError):
        train(first := Regression(), SETTINGS, tmp_path)
    (tmp_path / "config.json").rmdir()
    train(second := Regression(), SETTINGS, tmp_path)
    assert second.seen == []
    assert torch.equal(Line.load(tmp_path).linear.weight, first.model.linear.weight)


def test_the_checkpoint_of_another_model_is_refused(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(Regression(fail_at=1), SETTINGS, tmp_path)
    task = Regression()
    task.model.linear = torch.nn.Linear(1, 2)
    with pytest.raises(UserError, match="other settings"):
        train(task, SETTINGS, tmp_path)


def test_nothing_to_train_on(tmp_path):
    task = Regression()
    task.train_batches = lambda seed: []
    with pytest.raises(UserError, match="nothing to train on"):
        train(task, SETTINGS, tmp_path)


def test_endless_epochs_end_at_max_steps(tmp_path):
    train(task := Regression(), replace(SETTINGS, epochs=float("inf"), max_steps=7), tmp_path)
    assert len(task.seen) == 7


def test_it_learns(tmp_path):
    train(task := Regression(), replace(SETTINGS, epochs=30), tmp_path)
    assert task.model.linear.weight.item() == pytest.approx(2, abs=0.2)


def test_early_stopping_keeps_the_weights_best_on_dev(tmp_path):
    settings = replace(SETTINGS, patience=2, precision="float32")
    train(task := Regression(dev_slope=-3.0), settings, tmp_path)
    losses = [point["dev_loss"] for point in curve(tmp_path)]
    assert len(losses) == 3
    loss, count = task.loss(task.collate([-5, 5], augment=False))
    assert (loss / count).item() == pytest.approx(min(losses)) == losses[0]


def test_a_loss_that_is_not_finite_stops_training(tmp_path):
    task = Regression()
    task.model.linear.bias.data.fill_(torch.inf)
    with pytest.raises(UserError, match="no longer a number"):
        train(task, SETTINGS, tmp_path)


def test_schedule():
    shares = [rate_share(step, 10, 0.2) for step in range(10)]
    assert shares == pytest.approx([0.5, 1, 1, 7 / 8, 6 / 8, 5 / 8, 4 / 8, 3 / 8, 2 / 8, 1 / 8])
