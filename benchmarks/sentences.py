"""Real sentences and their embeddings by all-MiniLM-L6-v2 (Apache-2.0), run with ONNX.

CLINC names a clone of clinc/oos-eval (Larson et al. 2019, CC BY 3.0). WORDNET names the folder of
Princeton's WordNet 3.0, which Debian's wordnet-base installs. Embeddings are kept in the temporary
folder, since they take minutes to make.
"""

import json
import os
import tempfile
from hashlib import sha1
from pathlib import Path

import numpy as np
import pyarrow as pa

ENCODER = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
BATCH = 64


def clinc() -> dict[str, list[list[str]]]:
    """Queries and their intents: train, val and test, and the same with `oos_` before."""
    return json.loads((Path(os.environ["CLINC"]) / "data" / "data_full.json").read_text())


def clinc_texts() -> list[str]:
    return [text for part in clinc().values() for text, _ in part]


def definitions(count: int) -> list[str]:
    """A seeded sample of WordNet's definitions, without their examples."""
    folder = Path(os.environ.get("WORDNET", "/usr/share/wordnet"))
    lines = [line for path in folder.glob("data.*") for line in path.read_text().splitlines()]
    texts = sorted({line.split("|")[1].split(";")[0].strip() for line in lines if "|" in line})
    return [texts[i] for i in np.random.default_rng(0).permutation(len(texts))[:count]]


def embed(texts: list[str]) -> np.ndarray:
    """(texts, DIMENSIONS) float32, of length 1."""
    key = sha1("\n".join([ENCODER, *texts]).encode()).hexdigest()
    kept = Path(tempfile.gettempdir()) / f"embeddings-{key}.npy"
    if not kept.exists():
        np.save(kept, _encode(texts))
    return np.load(kept)


def as_lists(rows: np.ndarray) -> pa.Array:
    return pa.ListArray.from_arrays(np.arange(len(rows) + 1) * rows.shape[1], rows.ravel())


def _encode(texts: list[str]) -> np.ndarray:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json")).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", 0))
    model = onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"), options)

    tokens = [tokenizer.encode(text, padding=None).ids for text in texts]
    lengths = np.array([len(ids) for ids in tokens])
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    for length in np.unique(lengths):  # Texts of one length need no padding.
        rows = np.flatnonzero(lengths == length)
        for batch in np.split(rows, range(BATCH, len(rows), BATCH)):
            ids = np.array([tokens[row] for row in batch])
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            vectors[batch] = model.run(None, feed)[0].mean(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
