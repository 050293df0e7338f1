import shutil
import subprocess
import sys
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch

from nutq.acoustic.pretrained import start_model
from nutq.errors import UserError
from nutq.lexicon.units import LetterUnits
from nutq.settings.acoustic import AcousticSettings

pytestmark = pytest.mark.skipif(not find_spec("speechbrain"), reason="needs SpeechBrain")

RECIPE = """
d_model: 24
activation: !name:{activation}
CNN: !new:speechbrain.lobes.models.convolution.ConvolutionFrontEnd
    input_shape: (8, 10, {bins})
    num_blocks: 2
    num_layers_per_block: 1
    out_channels: (6, 4)
    kernel_sizes: (3, 3)
    strides: (2, 2)
    residuals: (False, False)
Transformer: !new:speechbrain.lobes.models.transformer.TransformerASR.TransformerASR
    input_size: {bins}
    tgt_vocab: 5
    d_model: !ref <d_model>
    nhead: 4
    num_encoder_layers: 2
    num_decoder_layers: 0
    d_ffn: 32
    conformer_activation: !ref <activation>
    encoder_module: conformer
    attention_type: {attention}
    normalize_before: True
    causal: False
wrapper: !new:speechbrain.lobes.models.transformer.TransformerASR.EncoderWrapper
    transformer: !ref <Transformer>
model: !new:torch.nn.ModuleList
    - [!ref <CNN>, !ref <wrapper>]
fbank: !new:speechbrain.lobes.features.Fbank
    n_mels: {bins}
    n_fft: {fft}
    win_length: {window}
normalize: !new:speechbrain.processing.features.InputNormalization
    norm_type: {norm}
"""
ARABEST = {"activation": "torch.nn.GELU", "attention": "RelPosMHAXL", "norm": "sentence"}
ARABEST |= {"bins": 80, "fft": 400, "window": 25}
OTHER = {"activation": "speechbrain.nnet.activations.Swish", "bins": 40, "fft": 512, "window": 32}
VARIANTS = {"sentence": {}, "global": {"norm": "global"}, "other": OTHER}
VARIANTS |= {"rotary": {"attention": "RoPEMHA"}}


@pytest.fixture(scope="module")
def made(tmp_path_factory, noise):
    root = tmp_path_factory.mktemp("speechbrain")
    for name, changes in VARIANTS.items():
        (root / name).mkdir()
        (root / name / "hyperparams.yaml").write_text(RECIPE.format(**ARABEST | changes))
        torch.save(torch.tensor(noise(1.01)), root / name / "samples.pt")
    oracle = Path(__file__).with_name("speechbrain_oracle.py")
    subprocess.run([sys.executable, oracle, *root.iterdir()], check=True)
    return root


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made / "global", tmp_path / "global")


def start(checkpoint):
    return start_model(AcousticSettings(str(checkpoint)), LetterUnits()).eval()


@torch.no_grad()
def assert_equals_speechbrain(model, folder):
    features = model.encoder.features(torch.load(folder / "samples.pt"))
    states = model.encoder(features[None], torch.tensor([len(features)]))
    torch.testing.assert_close(states, torch.load(folder / "states.pt"), atol=1e-3, rtol=0)


@pytest.mark.parametrize("variant", ["sentence", "global", "other"])
def test_states_equal_speechbrains_also_once_saved(made, variant, tmp_path):
    model = start(made / variant)
    assert_equals_speechbrain(model, made / variant)
    model.save(tmp_path)
    assert_equals_speechbrain(type(model).load(tmp_path), made / variant)


@pytest.mark.parametrize("variant", ["sentence", "global"])
def test_the_usual_recipe_need_not_be_there(made, variant, tmp_path):
    folder = shutil.copytree(made / variant, tmp_path / variant)
    (folder / "hyperparams.yaml").rename(folder / "CKPT.yaml").write_text("unixtime: 1\n")
    assert_equals_speechbrain(start(folder), folder)


def test_by_its_name_on_the_hub(folder, tmp_path, monkeypatch):
    cached, commit = tmp_path / "models--someone--best-rq", 40 * "a"
    shutil.copytree(folder, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert_equals_speechbrain(start("someone/best-rq"), folder)


def test_the_recipe_is_not_executed(folder):
    with (folder / "hyperparams.yaml").open("a") as recipe:
        recipe.write(f"output: !apply:os.mkdir [{folder / 'made'}]\ndata: !PLACEHOLDER\n")
    assert_equals_speechbrain(start(folder), folder)
    assert not (folder / "made").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("causal: False", "causal: True", "causal: false"),
        ("causal: False", "", "causal: false"),
        ("strides: (2, 2)", "strides: [2, 1]", "strides: 2,2"),
        ("n_fft: 400", "hop_length: 20", "hop_length: 10"),
        ("nn.GELU", "nn.Tanh", "activation is Tanh"),
        ("d_model: 24", "d_model: [", "hyperparams.yaml is not YAML"),
    ],
)
def test_a_recipe_that_would_compute_otherwise_is_refused(folder, old, new, message):
    recipe = folder / "hyperparams.yaml"
    recipe.write_text(recipe.read_text().replace(old, new))
    with pytest.raises(UserError, match=message):
        start(folder)


def test_files_that_cannot_serve(made, folder):
    with pytest.raises(UserError, match="RelPosMHAXL"):
        start(made / "rotary")
    (folder / "normalizer.ckpt").unlink()
    with pytest.raises(UserError, match=r"no normalizer\.ckpt"):
        start(folder)
    torch.save({"weight": Fraction(1)}, folder / "model.ckpt")
    with pytest.raises(UserError, match="holds more than tensors"):
        start(folder)
    for text in ("", "version https://git-lfs"):
        (folder / "model.ckpt").write_text(text)
        with pytest.raises(UserError, match="is damaged"):
            start(folder)
