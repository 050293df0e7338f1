"""Builds each FOLDER/hyperparams.yaml with SpeechBrain, and saves its random weights there, with
its states for FOLDER/samples.pt. It is a program because importing SpeechBrain changes torch's
settings."""

import sys
from pathlib import Path
from unittest.mock import MagicMock

import torch
from hyperpyyaml import load_hyperpyyaml

sys.modules["torchaudio"] = MagicMock(__version__="2.11.0")  # imported, but not used here

for folder in map(Path, sys.argv[1:]):
    torch.manual_seed(0)
    made = load_hyperpyyaml((folder / "hyperparams.yaml").read_text())
    with torch.no_grad():
        for weights in made["model"].parameters():
            weights += 0.1 * torch.randn_like(weights)
        features, whole = made["fbank"](torch.load(folder / "samples.pt")[None]), torch.ones(1)
        made["normalize"](features[:, :40], whole, epoch=0)  # which gathers global statistics
        features = made["normalize"].eval()(features, whole)
        features = torch.nn.functional.pad(features, (0, 0, 0, -features.shape[1] % 4))
        convolutions, conformer = made["model"].eval()
        torch.save(conformer(convolutions(features), whole), folder / "states.pt")
    torch.save(made["model"].state_dict(), folder / "model.ckpt")
    made["normalize"]._save(folder / "normalizer.ckpt")
