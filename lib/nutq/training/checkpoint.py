"""All that an interrupted training needs, in one file that appears whole or not at all."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from nutq.errors import UserError
from nutq.progress import notify


@dataclass
class TrainingState:
    model: torch.nn.Module
    optimizer: torch.optim.Optimizer
    step: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)  # a point per evaluation
    losses: list[float] = field(default_factory=list)  # of the steps since the last point
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)

    @property
    def evaluations_since_best(self) -> int:
        dev_losses = [point["dev_loss"] for point in self.curve]
        return dev_losses[::-1].index(min(dev_losses))  # without dev, all tie and the last is best

    def record(self, dev_loss: float) -> None:
        train_loss = math.fsum(self.losses) / len(self.losses)
        self.curve.append({"step": self.step, "train_loss": train_loss, "dev_loss": dev_loss})
        self.losses.clear()
        if self.evaluations_since_best == 0:
            weights = self.model.state_dict()
            self.best_weights = {
                name: value.to("cpu", copy=True) for name, value in weights.items()
            }

    def save(self, file: Path) -> None:
        groups = {"model": self.model.state_dict(), "best": self.best_weights}
        groups |= {
            str(index): state for index, state in self.optimizer.state_dict()["state"].items()
        }
        tensors = {
            f"{group}/{name}": value.contiguous()
            for group, values in groups.items()
            for name, value in values.items()
        }
        progress = json.dumps([self.step, self.curve, self.losses])
        save_file(tensors, file.with_suffix(".partial"), {"progress": progress})
        file.with_suffix(".partial").replace(file)

    def restore(self, file: Path) -> None:
        """Carry on from the file, if there is a sound one."""
        if not file.exists():
            return
        groups: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        try:
            with safe_open(file, "pt") as stored:
                for key in stored.keys():  # noqa: SIM118 (not a dict)
                    group, name = key.split("/")
                    groups[group][name] = stored.get_tensor(key).clone()
                self.step, self.curve, self.losses = json.loads(stored.metadata()["progress"])
        except SafetensorError:
            notify(f"{file} is damaged, so training starts again")
            return
        try:
            self.model.load_state_dict(groups.pop("model"))
        except RuntimeError:
            raise UserError(f"{file} is of a model with other settings; move it away") from None
        self.best_weights = groups.pop("best", {})
        moments = {int(index): state for index, state in groups.items()}
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})
        notify(f"resuming at step {self.step}")
