"""wav2vec 2.0 base (Baevski et al. 2020), from its weights to two ONNX graphs.

The convolutions are matrix products over stacked frames, so that they can use int8 too. The first
layer's normalisation depends on the whole window; acoustics.py folds it into that layer's filters,
which lets the other convolutions run on short chunks.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open

from s2st_asr.hybrid.conversion import CONVOLUTIONS, FILTERS, PROBE, SYMBOLS, TRANSFORMER, WEIGHTS
from s2st_asr.hybrid.letters import ALPHABET
from s2st_asr.hybrid.onnx_graph import OnnxGraph
from s2st_models.arrays import FloatArray

CONVOLUTION_LAYERS, TRANSFORMER_LAYERS, HEADS, POSITION_GROUPS = 7, 12, 12, 16

EXACT_ATTENTION = {10, 11}  # their logits run into the thousands, which int8 would garble

# The last layer is overconfident. With some of the one before, the best letters stay as good and
# the runners-up are of more use to the language model.
LAST, LAST_BUT_ONE = 0.8, 0.3


def export(downloads: Path, folder: Path) -> None:
    rows = json.loads((downloads / SYMBOLS).read_bytes())
    symbols = [rows[{"": "<pad>", " ": "|"}.get(symbol, symbol.upper())] for symbol in ALPHABET]
    first = "feature_extractor.conv_layers.0"
    model = _Model(downloads / WEIGHTS)
    np.savez(
        folder / FILTERS,
        taps=model.tensor(f"{first}.conv.weight")[:, 0].T,
        gain=model.tensor(f"{first}.layer_norm.weight"),
        bias=model.tensor(f"{first}.layer_norm.bias"),
    )
    model.graph.save(folder / CONVOLUTIONS, model.convolutions())
    model = _Model(downloads / WEIGHTS)
    model.graph.save(folder / TRANSFORMER, model.transformer(symbols))
    model = _Model(downloads / WEIGHTS)
    model.graph.save(folder / PROBE, model.probe())


class _Model:
    def __init__(self, weights: Path) -> None:
        self._weights, self.graph = weights, OnnxGraph()

    def tensor(self, name: str) -> FloatArray:
        # Opened each time, so that the pages read do not pile up in this process's memory.
        with safe_open(self._weights, "numpy") as file:
            return file.get_tensor(name if name.startswith("lm_head") else f"wav2vec2.{name}")

    def convolutions(self) -> str:
        """From patches of samples and the first layer's filters to (frames, width) features."""
        op = self.graph
        patches, filters = op.input("patches", "n", "taps"), op.input("filters", "taps", "bands")
        x = op("Gelu", op("MatMul", patches, filters))
        for layer in range(1, CONVOLUTION_LAYERS):
            kernel = self.tensor(f"feature_extractor.conv_layers.{layer}.conv.weight")
            bands, _, taps = kernel.shape  # two or three taps, always at a stride of two
            if taps == 2:
                x = op("Reshape", x, [-1, 2 * bands])
            else:
                pairs = op("Reshape", op("Slice", x, [0], [-1]), [-1, 2 * bands])
                x = op("Concat", pairs, op("Slice", x, [2], [2**31], [0], [2]), axis=1)
            matrix = kernel.transpose(2, 1, 0).reshape(-1, bands)
            x = op("Gelu", *self._multiply(x, [matrix]))
        x = self._norm(x, "feature_projection.layer_norm")
        return self._linear(x, ["feature_projection.projection"], exact=True)[0]

    def transformer(self, symbols: list[int]) -> str:
        """From (1, frames, width) features to (1, frames, symbols) log posteriors."""
        op, norm = self.graph, "encoder.layer_norm"
        x = op.input("features", 1, "frames", len(self.tensor(f"{norm}.bias")))
        x = self._norm(op("Add", x, self._positions(x)), norm)
        for layer in range(TRANSFORMER_LAYERS):
            name, below = f"encoder.layers.{layer}", x
            projections = [f"{name}.attention.{role}_proj" for role in "qkv"]
            y = op(
                "MultiHeadAttention",
                *self._linear(x, projections, norm, exact=layer in EXACT_ATTENTION),
                num_heads=HEADS,
            )
            norm = f"{name}.layer_norm"
            x = self._norm(op("Add", x, *self._linear(y, [f"{name}.attention.out_proj"])), norm)
            y = op("Gelu", *self._linear(x, [f"{name}.feed_forward.intermediate_dense"], norm))
            norm = f"{name}.final_layer_norm"
            x = self._norm(
                op("Add", x, *self._linear(y, [f"{name}.feed_forward.output_dense"])), norm
            )
        x = op("Add", op("Mul", x, np.float32(LAST)), op("Mul", below, np.float32(LAST_BUT_ONE)))
        logits = op("Gather", *self._linear(x, ["lm_head"], exact=True), symbols, axis=2)
        return op("LogSoftmax", logits)

    def probe(self, size: int = 16) -> str:
        ones = np.ones((size, size), np.float32)
        return self._multiply(self.graph.input("ones", size, size), [ones])[0]

    def _positions(self, x: str) -> str:
        op, name = self.graph, "encoder.pos_conv_embed.conv"
        direction = self.tensor(f"{name}.weight_v")
        length = np.sqrt(np.square(direction).sum(axis=(0, 1)))
        kernel, half = direction * (self.tensor(f"{name}.weight_g") / length), len(length) // 2
        y = op("Transpose", x, perm=[0, 2, 1])
        bias = self.tensor(f"{name}.bias")
        y = op("Conv", y, kernel, bias, group=POSITION_GROUPS, pads=[half, half - 1])
        return op("Gelu", op("Transpose", y, perm=[0, 2, 1]))

    def _norm(self, x: str, name: str) -> str:
        gain, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return self.graph("LayerNormalization", x, gain, bias)

    def _linear(
        self, x: str, names: Sequence[str], norm: str | None = None, exact: bool = False
    ) -> list[str]:
        """Linear layers with one input, which came out of the layer normalisation `norm`."""
        op = self.graph
        matrices = [self.tensor(f"{name}.weight").T for name in names]
        if norm and not exact:
            # A few channels dwarf the rest; share their range with the weights (Xiao et al. 2023).
            size = np.hypot(self.tensor(f"{norm}.weight"), self.tensor(f"{norm}.bias"))
            balance = np.sqrt(size / np.linalg.norm(np.hstack(matrices), axis=1))
            x, matrices = op("Mul", x, 1 / balance), [m * balance[:, None] for m in matrices]
        products = zip(self._multiply(x, matrices, exact), names, strict=True)
        return [op("Add", product, self.tensor(f"{name}.bias")) for product, name in products]

    def _multiply(self, x: str, matrices: Sequence[FloatArray], exact: bool = False) -> list[str]:
        """In int8, each frame of the input and each column of a matrix has its own scale."""
        op = self.graph
        if exact:
            return [op("MatMul", x, matrix) for matrix in matrices]
        peak = op("Add", op("ReduceMax", op("Abs", x), axes=[-1]), np.float32(1e-9))
        x, products = op("Div", x, peak), []
        for matrix in matrices:
            step = np.abs(matrix).max(axis=0) / 127
            rounded = np.round(matrix / step).astype(np.int8)
            products.append(op("Mul", op("DynamicQuantizeMatMul", x, rounded, step), peak))
        return products
