"""Whisper's published safetensors weights as an 8-bit CTranslate2 model."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from s2st_asr.downloads import fetch_model
from s2st_asr.hub_models import RECOGNIZER_MODELS
from s2st_asr.whisper.features import save_filters
from s2st_models.arrays import FloatArray

REPOS = {name: model.repository for name, model in RECOGNIZER_MODELS.items() if "whisper" in name}


def whisper_folder(name: str) -> Path:
    return fetch_model(name, RECOGNIZER_MODELS[name], _convert)


def _convert(source: Path, folder: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    shape = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    weights = _Weights(source / "model.safetensors", "model")
    _fill_encoder(spec.encoder, weights / "encoder")
    _fill_decoder(spec.decoder, weights / "decoder")
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    spec.register_vocabulary([tokenizer.id_to_token(n) for n in range(shape["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize()
    spec.save(str(folder))
    shutil.copy(source / "tokenizer.json", folder)
    save_filters(folder)


class _Weights:
    """The tensors below one dotted name: `weights / "fc1"` goes down, `weights["bias"]` reads."""

    def __init__(self, file: Path, name: str) -> None:
        self.file, self.name = file, name

    def __truediv__(self, child: str) -> "_Weights":
        return _Weights(self.file, f"{self.name}.{child}")

    def __getitem__(self, tensor: str) -> FloatArray:
        from safetensors import safe_open

        with safe_open(self.file, "numpy") as file:  # closing it gives back the pages it mapped
            return file.get_tensor(f"{self.name}.{tensor}")


def _fill_encoder(spec: Any, weights: _Weights) -> None:
    _fill_linear(spec.conv1, weights / "conv1")
    _fill_linear(spec.conv2, weights / "conv2")
    _fill_stack(spec, weights)


def _fill_decoder(spec: Any, weights: _Weights) -> None:
    _fill_matrix(spec.embeddings, weights["embed_tokens.weight"])
    spec.projection.weight = spec.embeddings.weight
    spec.projection.weight_scale = spec.embeddings.weight_scale
    _fill_stack(spec, weights)
    for number, layer in enumerate(spec.layer):
        attention = weights / f"layers.{number}.encoder_attn"
        _fill_linear(layer.attention.linear[0], attention / "q_proj")
        _fill_fused(layer.attention.linear[1], attention, "kv")
        _fill_linear(layer.attention.linear[2], attention / "out_proj")
        _fill_norm(layer.attention.layer_norm, weights / f"layers.{number}.encoder_attn_layer_norm")


def _fill_stack(spec: Any, weights: _Weights) -> None:
    """What encoder and decoder have in common."""
    spec.position_encodings.encodings = weights["embed_positions.weight"]
    _fill_norm(spec.layer_norm, weights / "layer_norm")
    for number, layer in enumerate(spec.layer):
        block = weights / f"layers.{number}"
        _fill_fused(layer.self_attention.linear[0], block / "self_attn", "qkv")
        _fill_linear(layer.self_attention.linear[1], block / "self_attn.out_proj")
        _fill_norm(layer.self_attention.layer_norm, block / "self_attn_layer_norm")
        _fill_linear(layer.ffn.linear_0, block / "fc1")
        _fill_linear(layer.ffn.linear_1, block / "fc2")
        _fill_norm(layer.ffn.layer_norm, block / "final_layer_norm")


def _fill_matrix(spec: Any, matrix: FloatArray) -> None:
    """Round each row to 8 bits now; CTranslate2 would first want all of them as floats."""
    rows = matrix.reshape(len(matrix), -1)
    largest = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    spec.weight_scale = 127 / np.where(largest > 0, largest, 127)
    rows *= spec.weight_scale[:, None]
    spec.weight = np.rint(rows, out=rows).astype(np.int8).reshape(matrix.shape)


def _fill_linear(spec: Any, weights: _Weights) -> None:
    _fill_matrix(spec, weights["weight"])
    spec.bias = weights["bias"]


def _fill_norm(spec: Any, weights: _Weights) -> None:
    spec.gamma, spec.beta = weights["weight"], weights["bias"]


def _fill_fused(spec: Any, attention: _Weights, projections: str) -> None:
    """Stack query, key and value projections into one matrix. Keys have no bias."""
    no_bias = np.zeros_like(attention["v_proj.bias"])
    _fill_matrix(spec, np.concatenate([attention[f"{p}_proj.weight"] for p in projections]))
    spec.bias = np.concatenate(
        [no_bias if p == "k" else attention[f"{p}_proj.bias"] for p in projections]
    )
