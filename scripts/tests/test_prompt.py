"""scripts/run 100 --prompt, on a made-up model that counts. Nothing is downloaded."""

import json
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from cuda100.dependencies import python_with
from cuda100.gpt2 import PACKAGES

WORDS = ["one", "two", "three", "four", "<end>", "?"]

# Token i is axis i. The attention adds nothing, and the network adds much of axis i + 1. Its two
# matrices are not square, so a missing transpose would show.
MAKE_MODEL = f"""
import json, sys, numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers
words, c = {WORDS}, 8
shapes = {{"attn.c_attn": (c, 3 * c), "attn.c_proj": (c, c)}}
tensors = {{f"h.0.{{name}}.weight": np.zeros(shape) for name, shape in shapes.items()}}
tensors["h.0.mlp.c_fc.weight"] = np.eye(c, 4 * c)
tensors["h.0.mlp.c_proj.weight"] = 9 * np.eye(4 * c, c, k=1)
for name in list(tensors):
    tensors[name.replace("weight", "bias")] = np.zeros(tensors[name].shape[1])
for name in ("h.0.ln_1", "h.0.ln_2", "ln_f"):
    tensors |= {{f"{{name}}.weight": np.ones(c), f"{{name}}.bias": np.zeros(c)}}
tensors |= {{"wte.weight": np.eye(len(words), c), "wpe.weight": np.zeros((12, c))}}
save_file({{f"transformer.{{k}}": v.astype("f4") for k, v in tensors.items()}}, "model.safetensors")
tokenizer = Tokenizer(models.WordLevel({{word: i for i, word in enumerate(words)}}, unk_token="?"))
tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tokenizer.save("tokenizer.json")
json.dump({{"n_layer": 1, "n_head": 2, "n_embd": c, "eos_token_id": 4}}, open("config.json", "w"))
"""


@pytest.fixture(scope="module")
def made_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    subprocess.run([python_with(PACKAGES), "-c", MAKE_MODEL], cwd=folder, check=True)
    return folder


@pytest.fixture
def model(made_model, tmp_path):
    return shutil.copytree(made_model, tmp_path / "my model")


@pytest.fixture
def ask(start, model):
    return lambda *words: start("scripts/run", "100", "--model", model.name, *words)


@pytest.mark.parametrize(
    ("words", "text"),
    [
        (["--prompt", "three one", "--tokens", "2"], "three one two three"),
        (["--prompt=two", "--tokens", "6", "--type", "bfloat16"], "two three four"),
        (["--prompt", "one", "--tokens", "2", "--temperature", "0.01"], "one two three"),
    ],
)
def test_the_model_counts_on_until_the_end_of_text(ask, tmp_path, words, text):
    (tmp_path / "tokenizers.py").write_text("raise SystemExit('this shadows a library')")
    done = ask(*words)
    assert (done.returncode, done.stdout) == (0, f"{text}\n"), done.stderr


@pytest.mark.parametrize(
    ("name", "is_pinned"), [("openai-community/gpt2", True), ("someone/another", False)]
)
def test_only_the_usual_model_stays_at_one_commit_when_its_branch_moves(
    start: Callable[..., subprocess.CompletedProcess[str]],
    made_model: Path,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
    name: str,
    is_pinned: bool,
) -> None:
    """The Hub's cache has two commits, and in the later one the text ends a word sooner."""
    pinned, latest = "607a30d783dfa663caf39e06633721c8d4cfcd7e", "f" * 40
    cached = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
    shutil.copytree(made_model, cached / "snapshots" / pinned)
    config = shutil.copytree(made_model, cached / "snapshots" / latest) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"eos_token_id": 2}))
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(latest)
    monkeypatch.setenv("HF_HUB_CACHE", str(cached.parent))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    choice = [] if is_pinned else ["--model", name]
    done = start("scripts/run", "100", *choice, "--prompt", "one", "--tokens", "2")
    text = "one two three" if is_pinned else "one two"
    assert (done.returncode, done.stdout) == (0, f"{text}\n"), done.stderr


def complaint(done):
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--tokens", "2"], "--prompt"),
        (["--prompt", "one", "--tokens", "0"], "from 1 up"),
        (["--prompt", "one two", "--tokens", "11"], "13 tokens in all, and this model stops at 12"),
        (["--prompt", "one", "--tokens", "1", "--top-p", "2"], "--top-p"),
        (["--prompt", "one", "--model", "./absent"], "neither a folder nor"),
        (["--prompt", "one", "--top-k", "5", "--against-transformers"], "the likeliest tokens"),
    ],
)
def test_bad_options_are_refused(ask, words, reason):
    assert reason in complaint(ask(*words))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"activation_function": "relu"}, "activation_function is relu"),
        ({"n_layer": 2}, "it has no 'h.1."),
        ({"n_head": 3}, "do not fit"),
    ],
)
def test_another_design_is_refused(ask, model, change, reason):
    config = model / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    assert reason in complaint(ask("--prompt", "one", "--tokens", "1"))


def test_a_damaged_or_missing_file_is_named(ask, model):
    weights = model / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    assert "model.safetensors" in complaint(ask("--prompt", "one"))
    (model / "tokenizer.json").unlink()
    assert "has no tokenizer.json" in complaint(ask("--prompt", "one"))
