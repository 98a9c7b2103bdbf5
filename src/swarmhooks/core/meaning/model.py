"""The sentence model: where it is kept, how it gets there, and turning a text into a vector."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.system.files import signature, write_atomically
from swarmhooks.system.folders import cache_dir

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
INSTALL_EXTRA = "pip install 'swarmhooks[semantic]'"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = "model.onnx"
_WEIGHTS_ELSEWHERE = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", _WEIGHTS)
_MAX_TOKENS = 128
_MAX_CHARACTERS = 1000


@cache
def has_extra() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


def model_folder(env: Mapping[str, str]) -> Path:
    """Among the user's own folders: a repository never chooses what the runtime loads."""
    return cache_dir(env) / "model"


def installed(env: Mapping[str, str]) -> str:
    """A mark that changes with the model. Empty where the model or the extra is missing."""
    found = signature(os.path.join(cache_dir(env), "model", _WEIGHTS))
    return str(found) if found and has_extra() else ""


def fetch(env: Mapping[str, str]) -> None:
    from huggingface_hub import hf_hub_download

    try:
        tokenizer, weights = (
            hf_hub_download(REPOSITORY, name) for name in (_TOKENIZER, _WEIGHTS_ELSEWHERE[0])
        )
    except Exception as error:  # The client passes on those of its HTTP library.
        raise SwarmError(f"{REPOSITORY} could not be fetched ({type(error).__name__})") from error
    _install(Path(tokenizer), Path(weights), env)


def take(folder: Path, env: Mapping[str, str]) -> None:
    if not has_extra():
        raise SwarmError(f"a model needs the semantic extra: {INSTALL_EXTRA}")
    weights = next((folder / name for name in _WEIGHTS_ELSEWHERE if (folder / name).is_file()), None)
    if weights is None or not (folder / _TOKENIZER).is_file():
        raise SwarmError(f"{folder} must hold {_TOKENIZER} and {_WEIGHTS}, as a copy of {REPOSITORY} does")
    _install(folder / _TOKENIZER, weights, env)


def open_installed(env: Mapping[str, str]) -> Encoder:
    return Encoder(model_folder(env) / _TOKENIZER, model_folder(env) / _WEIGHTS)


def _install(tokenizer: Path, weights: Path, env: Mapping[str, str]) -> None:
    Encoder(tokenizer, weights)  # One that does not work must not replace one that does.
    for source, name in ((tokenizer, _TOKENIZER), (weights, _WEIGHTS)):
        target, content = model_folder(env) / name, source.read_bytes()
        if not target.is_file() or target.read_bytes() != content:
            write_atomically(target, content)


class Encoder:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        try:
            import onnxruntime
            import tokenizers

            options = onnxruntime.SessionOptions()
            # A sentence is too short to share out, and a pool of threads would not survive a fork.
            options.intra_op_num_threads = options.inter_op_num_threads = 1
            options.log_severity_level = 4
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._inputs = [one.name for one in self._session.get_inputs()]
            self._tokenizer = tokenizers.Tokenizer.from_file(os.fspath(tokenizer)).compile()
            self._truncation = tokenizers.Truncation(_MAX_TOKENS)
            self.width = len(self.vector("A first sentence."))
        except Exception as error:  # Neither library's errors have a base class of their own.
            raise SwarmError(f"the model in {tokenizer.parent} cannot be used: {error}") from error

    def vector(self, text: str) -> Any:
        """Of length 1. One text at a time, as a quantised model's result depends on the rest of a batch."""
        import numpy

        text = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
        encoded = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        ids = numpy.array([encoded.ids], dtype=numpy.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)
        return mean / numpy.linalg.norm(mean)
