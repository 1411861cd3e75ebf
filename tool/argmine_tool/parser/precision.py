"""The precision of the encoder's matrix products, which take nearly all the time of parsing and of training.

``float32`` is the reference. ``bfloat16`` is for a GPU. ``int8`` is for an x86 processor, and rounds the weights output
by output, and the inputs and gradients token by token (Wortsman et al. 2023). The heads stay in float32.
"""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import Any, Self

import torch
from torch import Tensor, nn

from argmine.errors import InputError, UnavailableError

PRECISIONS = ("auto", "int8", "bfloat16", "float32")
_NARROWEST = 256  # in a narrower encoder, rounding takes more time than it saves
_LEAST_GELU = -0.18  # just below the function's minimum

# The text from which `Int8Linear` learns the features' ranges. It is fixed, so that a parse depends on no other text.
CALIBRATION_TEXT = """Should towns charge for parking?
Some people say that free parking keeps shops alive. However, I believe that it costs far more than it earns.
First of all, the land could hold 200 homes; for example, our old depot (closed in 2019) now houses families. \
Moreover, drivers who circle the block make the air worse, because they never stop their engines.
In conclusion, although nobody likes a fee, it would be fair to everyone."""


def choose_precision(name: str, device: torch.device, width: int, *, training: bool = False) -> str:
    """Check that a device has a precision. ``auto`` stands for the fastest with an encoder of this width."""
    if name not in PRECISIONS:
        raise InputError(f"there is no precision {name!r}; choose from {', '.join(PRECISIONS)}")
    if name == "int8" and not (device.type == "cpu" and weight_bits()):
        raise UnavailableError(
            "int8 needs the device cpu, an x86 processor with AVX2, and a torch with oneDNN's 8-bit operators; "
            "leave the precision on auto"
        )
    if name != "auto":
        return name
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    # Weights of 7 bits are known to parse as well as float32, but not to train as well.
    return "int8" if width >= _NARROWEST and weight_bits() >= (8 if training else 7) else "float32"


@cache
def weight_bits() -> int:
    """Return the most bits that a weight may have in an exact integer product here, or 0 if there is no fast one.

    VNNI takes 8. Without it, two products are added in 16 bits, which only weights of 7 bits cannot overflow.
    """
    if not (torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2")):
        return 0
    ones = torch.ones(64, 64)
    try:
        sums = {bits: _Int8Product(*_rounded(ones, bits))(ones, torch.zeros(64)) for bits in (8, 7)}
    except (AttributeError, RuntimeError, TypeError):  # this torch lacks oneDNN's operators, or they have changed
        return 0
    return next((bits for bits, each in sums.items() if torch.allclose(each, 64 * ones)), 0)


@cache
def has_fast_bfloat16() -> bool:
    """Tell whether the processor has instructions for products in bfloat16, and oneDNN is not held to older ones."""
    features = torch.cpu.get_capabilities()
    has_them = features.get("avx512_bf16") or features.get("amx_bf16")
    return bool(has_them and torch.ops.mkldnn._is_mkldnn_bf16_supported())


@torch.no_grad()
def lower_precision(model: nn.Module, precision: str, calibrate: Callable[[], object], *, training: bool) -> None:
    """Convert a model's frozen linear layers. `calibrate` must pass a typical text through the model."""
    layers = {layer: name for name, layer in model.named_modules() if isinstance(layer, nn.Linear)}
    if precision == "bfloat16":
        for layer in layers:
            layer.bfloat16()
    elif precision == "int8":
        samples: dict[nn.Module, Tensor] = {}
        with ExitStack() as hooks:
            for layer in layers:
                hooks.enter_context(layer.register_forward_pre_hook(lambda at, inputs: samples.update({at: inputs[0]})))
            calibrate()
        while layers:  # one by one, so that each float32 weight is freed as its int8 one is made
            layer, name = layers.popitem()
            sample = samples.pop(layer).flatten(0, -2)
            model.set_submodule(name, Int8Linear.of(layer, sample, with_backward=training))


class Int8Linear(nn.Module):
    """A frozen linear layer in 8-bit integers. Its `state_dict` holds the arguments that make it again.

    Parameters
    ----------
    scale, shift : Tensor of shape [inputs]
        The inputs are scaled and shifted by these before they are rounded.
    levels : Tensor of shape [outputs, inputs]
        The rounded weights.
    steps, bias : Tensor of shape [outputs]
        What one level of an output's weights is worth, and what is added to the output.
    zero : Tensor of shape []
        The level of the inputs that stands for 0.
    """

    def __init__(self, scale: Tensor, shift: Tensor, levels: Tensor, steps: Tensor, bias: Tensor, zero: Tensor) -> None:
        super().__init__()
        self.scale, self.shift, self.levels, self.steps, self.bias, self.zero = map(
            nn.Buffer, (scale, shift, levels, steps, bias, zero)
        )
        self.product = _Int8Product(levels, steps, int(zero))
        self.transposed: _Int8Product | None = None  # for the backward pass

    @classmethod
    def of(cls, layer: nn.Linear, sample: Tensor, *, with_backward: bool) -> Self:
        """Convert a float layer, given a sample [tokens, inputs] of its inputs.

        A few features of a transformer are far larger than the others and would use up the 8 bits. So half of each
        large feature's range is moved into the weights (Xiao et al. 2023). Inputs are centred too, unless they come
        from a GELU: those are hardly ever negative, and get most of the levels above zero instead.
        """
        if sample.min() > _LEAST_GELU:
            centre, large, zero = sample.new_zeros(layer.in_features), 0.95, 32
        else:
            centre, large, zero = sample.mean(0), 0.5, 128
        extent = (sample - centre).abs().amax(0)  # [inputs]
        spread = extent.clamp(min=float(extent.quantile(large)) + 1e-6).sqrt()  # [inputs]
        levels, steps = _rounded(layer.weight * spread, weight_bits())
        converted = cls(1 / spread, -centre / spread, levels, steps, layer(centre), torch.tensor(zero))
        if with_backward:
            converted.transposed = _Int8Product(*_rounded(layer.weight.T, weight_bits()))
        return converted

    def forward(self, inputs: Tensor) -> Tensor:
        """From [..., inputs] to [..., outputs]."""
        return _Int8Function.apply(inputs.flatten(0, -2), self).unflatten(0, inputs.shape[:-1])


class _Int8Function(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: Int8Linear) -> Tensor:
        context.layer = layer
        return layer.product(torch.addcmul(layer.shift, inputs, layer.scale), layer.bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed(gradients[0].contiguous(), torch.zeros_like(context.layer.scale)), None


class _Int8Product:
    """rows @ weight.T + bias, with each row of both matrices rounded to levels of its own.

    The processor takes unsigned inputs, so among the levels of `rows`, `zero` stands for 0.
    """

    # oneDNN's operators are not a documented part of torch. The public ways are too slow or too coarse: torchao and
    # bitsandbytes take 1.4 to 1.9 times as long, and torch.ao's dynamic quantisation has one scale for all tokens.
    def __init__(self, levels: Tensor, steps: Tensor, zero: int = 128) -> None:
        self.levels, self.steps, self.zero = levels, steps, zero
        self.packed = torch.ops.onednn.qlinear_prepack(levels, None), steps, torch.zeros(len(steps)).long()
        # With the half, truncation rounds to the nearest level. torch adds a row faster than a single number.
        self.offset = torch.full(levels.shape[1:], zero + 0.5)

    def __reduce__(self) -> tuple[Any, ...]:
        """The packed weights cannot be pickled, so a worker process packs its own."""
        return type(self), (self.levels, self.steps, self.zero)

    def __call__(self, rows: Tensor, bias: Tensor) -> Tensor:
        steps = _steps(rows, self.zero, 255 - self.zero)  # [rows, 1]
        # torch converts to bytes twice as fast by way of int32.
        levels = torch.addcmul(self.offset, rows, 1 / steps).int().to(torch.uint8)  # [rows, inputs]
        sums = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, self.zero, *self.packed, None, 1.0, 0, torch.float32, "none", [], ""
        )  # [rows, outputs]
        return torch.addcmul(bias, sums, steps, out=sums)


def _rounded(weight: Tensor, bits: int) -> tuple[Tensor, Tensor]:
    """The levels [outputs, inputs] of a weight, and the step [outputs] between the levels of each row."""
    steps = _steps(weight, 2 ** (bits - 1) - 1, 2 ** (bits - 1) - 1)  # [outputs, 1]
    return (weight / steps).round_().to(torch.int8).contiguous(), steps[:, 0]


def _steps(matrix: Tensor, below: int, above: int) -> Tensor:
    """The least distance between levels at which each row fits into so many levels below and above zero."""
    return torch.maximum(matrix.amax(1, keepdim=True) / above, matrix.amin(1, keepdim=True) / -below).clamp_(min=1e-30)
