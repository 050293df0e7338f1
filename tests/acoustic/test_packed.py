import pytest
import torch

from nutq.acoustic.packed import Bfloat16Linear, Int8Linear
from nutq.training.devices import has_bfloat16


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("kind", [Bfloat16Linear, Int8Linear])
def test_a_huge_frame_costs_the_others_no_precision(kind, bias):
    if kind is Bfloat16Linear and (torch.cuda.is_available() or not has_bfloat16()):
        pytest.skip("needs a CPU with bfloat16")
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(70, 33, bias).requires_grad_(False), torch.randn(2, 5, 70)
    inputs[0, 0] *= 1000
    inputs[0, 1], inputs[0, 2], inputs[0, 3] = 0, inputs[0, 2].abs(), -inputs[0, 3].abs()
    exact = linear(inputs)
    errors = (kind(linear)(inputs) - exact).norm(dim=2)
    assert (errors <= 0.025 * exact.norm(dim=2) + 1e-6).all()
