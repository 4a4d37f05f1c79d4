"""Text to vectors. It runs in the model's worker, the only process to load numpy."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from advent_spiders.meaning.files import TOKENIZER, WEIGHTS, Paths

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

DIMENSIONS = 384
SCALE = 400
"""A vector is stored as bytes, of its numbers times this. They seldom pass 0.3."""
_PASSAGE_TOKENS, _TOKENS = 48, 96


class Encoder:
    def __init__(self, paths: Paths) -> None:
        # onnxruntime reports to its makers by default. One thread leaves the other cores to calls.
        os.environ.update(ORT_DISABLE_TELEMETRY="1", OPENBLAS_NUM_THREADS="1")
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        WEIGHTS.read(paths.weights)
        self._tokenizer = Tokenizer.from_str(TOKENIZER.read(paths.tokenizer).decode()).compile()
        self._session = onnxruntime.InferenceSession(
            str(paths.weights), options, ["CPUExecutionProvider"]
        )

    def vector(self, text: str, tokens: int = _TOKENS) -> NDArray[float32]:
        """One text at a time: in a batch, quantisation makes each depend on the others."""
        import numpy as np
        from tokenizers import Truncation

        text = text[: 10 * tokens].encode(errors="replace").decode()
        cut = Truncation(max_length=tokens)
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=cut).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean: NDArray[float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


encoder = cache(Encoder)


def vectors(paths: Paths, gists: Sequence[str]) -> bytes:
    """`DIMENSIONS` bytes for each; zeros for an empty one."""

    def packed(gist: str) -> bytes:
        vector = encoder(paths).vector(gist, _PASSAGE_TOKENS)
        return (vector * SCALE).round().clip(-127, 127).astype("int8").tobytes()

    return b"".join(packed(gist) if gist else bytes(DIMENSIONS) for gist in gists)


def cosines(paths: Paths, query: str, texts: Sequence[str]) -> list[float]:
    asked = encoder(paths).vector(query)
    return [float(asked @ encoder(paths).vector(text)) for text in texts]
