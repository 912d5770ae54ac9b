"""Loading an encoder from a folder or from the Hugging Face hub, with none of its own code."""

import gc
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ccgctx._util.errors import CcgctxError, InputError

# Syntax is clearest about two thirds of the way up, so the top third is never loaded or run.
_DEPTH_USED = 2 / 3
_UNUSED = "pooler."  # these weights are drawn at random if the file lacks them


def load(name: str, revision: str | None, depth: int | None) -> tuple[Any, Any]:
    """The network's lowest `depth` layers, and its tokenizer. Call it within `loading`."""
    if revision:  # a commit's files never change, so the hub is asked only if one is missing
        with suppress(OSError, ValueError):
            return _load(name, depth, revision=revision, local_files_only=True)
    return _load(name, depth, revision=revision)


def _load(name: str, depth: int | None, **options: Any) -> tuple[Any, Any]:
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    options["trust_remote_code"] = False
    config = AutoConfig.from_pretrained(name, **options)
    if config.is_encoder_decoder:
        raise ValueError("it has a decoder too; choose a plain encoder, such as BERT")
    config.num_hidden_layers = depth or round(_DEPTH_USED * config.num_hidden_layers)
    network, loaded = AutoModel.from_pretrained(
        name,
        config=config,
        use_safetensors=True,
        dtype="float32",
        output_loading_info=True,
        **options,
    )
    if missing := [key for key in loaded["missing_keys"] if not key.startswith(_UNUSED)]:
        raise ValueError(f"its weights lack {min(missing)}")
    # The user's own `<s>` or `[MASK]` is a word like any other.
    tokenizer = AutoTokenizer.from_pretrained(
        name, add_prefix_space=True, split_special_tokens=True, **options
    )
    pieces = tokenizer.backend_tokenizer.get_vocab_size(with_added_tokens=False)
    if pieces <= len({*tokenizer.all_special_ids}):  # the loader makes up an empty one in silence
        raise ValueError("its tokenizer's files are missing")
    if pieces > config.vocab_size:
        raise ValueError("its tokenizer has more pieces than its weights know")
    return network, tokenizer


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Keeps `transformers` quiet, and turns its failures into one message."""
    with _without_collection(), _quiet(name):
        try:
            yield
        except Exception as error:  # the hub's client and the loaders raise a dozen types
            raise InputError(
                f"cannot load the encoder '{name}'. It must be a folder, or a model on the Hugging "
                "Face hub, with safetensors weights and no code of its own; its first use needs "
                f"the network. The cause: {_first_line(error)}"
            ) from error


@contextmanager
def _without_collection() -> Iterator[None]:
    """Loading makes a million objects and little garbage; looking for it took a third longer."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def _quiet(name: str) -> Iterator[None]:
    try:
        import torch  # noqa: F401 (transformers would import without it, and fail later)
        import transformers
    except ImportError as error:
        raise CcgctxError(
            f"the encoder {name} needs the extra 'pretrained': "
            "in the ccgctx folder, run pip install '.[pretrained]'"
        ) from error
    logging: Any = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()  # it would list every weight of the unused layers
    if Path(name).is_dir() or downloaded_revision(name):
        logging.disable_progress_bar()  # only a download is worth a bar
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def on_device(network: Any, device: str) -> Any:
    import torch

    try:
        torch.ones(1, device=device).cpu()  # some devices take weights, but give nothing back
        return network.to(device).eval()
    except Exception as error:  # each kind of device fails in its own way
        cause = _first_line(error).partition(". ")[0]
        raise InputError(f"cannot use the device '{device}': {cause}") from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def downloaded_revision(name: str) -> str | None:
    """The commit of a hub model that is on disk."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # not a possible name, which the loader will say
        return None
    return Path(config).parent.name if isinstance(config, str) else None


def checksum(network: Any) -> int:
    total = 0
    for name, weights in sorted(network.named_parameters()):
        if not name.startswith(_UNUSED):
            total = zlib.crc32(weights.detach().contiguous().numpy().data, total)
    return total
