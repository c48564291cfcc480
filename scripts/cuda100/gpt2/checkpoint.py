"""A model's three files, in a folder or on Hugging Face."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, snapshot_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from cuda100.errors import CannotRunError, InputError
from cuda100.gpt2.weights import Array

FILES = ("config.json", "tokenizer.json", "model.safetensors")

# The commit that the notes describe. A branch can move, and any other model is taken from its main.
REVISIONS = {"openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e"}


def download(model: str) -> Path:
    if model not in REVISIONS:
        return Path(snapshot_download(model, allow_patterns=list(FILES)))
    # File by file, since a snapshot of a commit may ask the Hub for a listing even when offline.
    paths = [hf_hub_download(model, name, revision=REVISIONS[model]) for name in FILES]
    return Path(paths[0]).parent


def folder_of(model: str) -> Path:
    """A name such as openai-community/gpt2 is downloaded once, into the Hub's own cache."""
    if Path(model).is_dir():
        return Path(model)
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", model) or Path(model).exists():
        raise InputError(f"--model {model} is neither a folder nor the name of a model")
    try:
        return download(model)
    except Exception as error:  # The Hub's own, and those of whichever HTTP library it uses.
        reason = str(error).strip().partition("\n")[0]
        raise CannotRunError(
            f"{model} is no folder, and could not be got from Hugging Face: {reason}"
        ) from None


class Checkpoint:
    def __init__(self, model: str) -> None:
        self.folder = folder_of(model)
        if missing := [name for name in FILES if not (self.folder / name).is_file()]:
            raise InputError(f"the model {model} has no {' and no '.join(missing)}")
        with self.reading("config.json") as path:
            self.config: dict[str, Any] = dict(json.loads(Path(path).read_bytes()))
        with self.reading("tokenizer.json") as path:
            self.tokenizer = Tokenizer.from_file(path)

    def tensors(self) -> dict[str, Array]:
        with self.reading("model.safetensors") as path:
            return dict(load_file(path))

    @contextmanager
    def reading(self, name: str) -> Iterator[str]:
        try:
            yield str(self.folder / name)
        except Exception as error:  # The tokenizer's library raises nothing narrower.
            raise InputError(f"cannot read {self.folder / name}: {error}") from None
