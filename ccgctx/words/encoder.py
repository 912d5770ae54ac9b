"""A frozen Hugging Face model that gives each token a vector. It needs the extra `pretrained`."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.errors import CcgctxError, InputError
from ccgctx._util.sparse import offsets
from ccgctx.grammar.dictionary import JOINER, word_key

# Syntax is clearest about two thirds of the way up, so the top third is never loaded or run.
_DEPTH_USED = 2 / 3
_LAYERS_AVERAGED = 3
_WIDEST_WINDOW = 256
_WORD_PIECES = 16
_BATCH_PIECES = 1_024
_UNUSED = "pooler."  # these weights are drawn at random if the file lacks them


@dataclass(frozen=True)
class EncoderRecord:
    """What a model file keeps of its encoder: enough to find it again and to use it alike."""

    name: str
    """On the Hugging Face hub, or a folder."""
    revision: str | None
    """The hub's commit."""
    checksum: int
    """Of the weights in use."""
    first_layer: int
    last_layer: int
    """A vector is the mean of these layers' outputs, over the word's pieces."""
    window: int
    """The most pieces encoded together."""
    word_pieces: int
    """The most pieces kept of a word."""


class _Window(NamedTuple):
    """Some consecutive pieces of a sentence."""

    pieces: list[int]
    tokens: list[int]
    """The token that each piece speaks for, or -1 if it is only there as context."""


class Encoder:
    """Safe to call from several threads at once."""

    def __init__(
        self, name: str | os.PathLike[str], device: str = "cpu", like: EncoderRecord | None = None
    ) -> None:
        """With `like`, the encoder must be the one that a model was trained with."""
        is_folder = Path(name).is_dir()
        name = str(Path(name).resolve()) if is_folder else os.fspath(name)
        revision = like.revision if like and not is_folder else None
        with _loading(name) as transformers:
            options = {"revision": revision, "trust_remote_code": False}
            config = transformers.AutoConfig.from_pretrained(name, **options)
            if config.is_encoder_decoder:
                raise ValueError("it has a decoder too; choose a plain encoder, such as BERT")
            depth = like.last_layer if like else round(_DEPTH_USED * config.num_hidden_layers)
            config.num_hidden_layers = depth
            network, loaded = transformers.AutoModel.from_pretrained(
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
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, split_special_tokens=True, **options
            )
            self._use_tokenizer(tokenizer, config.vocab_size)
            # Two positions go to RoBERTa's offset, and two to the marks around a sentence.
            window = min(getattr(config, "max_position_embeddings", 512) - 4, _WIDEST_WINDOW)
            if window < 1:
                raise ValueError("it has too few positions to hold a word")
        checksum = _checksum(network)
        if like and checksum != like.checksum:
            raise InputError(
                "these are not the weights that the model was trained with; "
                "restore them, or train the model again",
                name,
            )
        self.record = like or EncoderRecord(
            name,
            None if is_folder else _hub_revision(name),
            checksum,
            max(depth - _LAYERS_AVERAGED + 1, 1),
            depth,
            window,
            _WORD_PIECES,
        )
        self.width: int = config.hidden_size
        try:
            self._network = network.to(device).eval()
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"cannot use the device '{device}': {error}") from error
        self._in_bfloat16 = _use_bfloat16(self._network)

    def _use_tokenizer(self, tokenizer: Any, known_pieces: int) -> None:
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._unknown_piece = tokenizer.unk_token_id or 0
        self._special = set(tokenizer.all_special_ids)
        pieces = self._tokenizer.get_vocab_size(with_added_tokens=False)
        if pieces <= len(self._special):  # the loader makes up an empty tokenizer in silence
            raise ValueError("its tokenizer's files are missing")
        if pieces > known_pieces:
            raise ValueError("its tokenizer has more pieces than its weights know")
        marked = self._tokenizer.encode("a")
        own = [place for place, word in enumerate(marked.word_ids) if word is not None]
        self._opening, self._closing = marked.ids[: own[0]], marked.ids[own[-1] + 1 :]

    def encode(self, sentences: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        """Shape (tokens, width): a vector for each token of each sentence in turn."""
        pieces = self._pieces({word for sentence in sentences for word in sentence})
        token_start = offsets([len(sentence) for sentence in sentences]).tolist()
        windows = [
            window
            for sentence, first in zip(sentences, token_start, strict=False)
            for window in self._windows([pieces[word] for word in sentence], first)
        ]
        vectors = np.zeros((token_start[-1], self.width), dtype=np.float32)
        for batch in _batches(windows):
            states = self._run([window.pieces for window in batch]).reshape(-1, self.width)
            tokens = np.concatenate([window.tokens for window in batch])
            firsts = np.flatnonzero(np.diff(tokens, prepend=-2))
            sums, owners = np.add.reduceat(states, firsts), tokens[firsts]
            np.add.at(vectors, owners[owners >= 0], sums[owners >= 0])
        sizes = [len(pieces[word]) for sentence in sentences for word in sentence]
        vectors /= np.array(sizes, dtype=np.float32)[:, None]
        return vectors

    def _pieces(self, words: set[str]) -> dict[str, list[int]]:
        def split(word: str) -> list[int]:
            parts = [part for part in word_key(word).split(JOINER) if part] or [word]
            encoding = self._tokenizer.encode(parts, is_pretokenized=True, add_special_tokens=False)
            kept = encoding.ids[: self.record.word_pieces] or [self._unknown_piece]
            return [self._unknown_piece if piece in self._special else piece for piece in kept]

        return {word: split(word) for word in words}

    def _windows(self, words: list[list[int]], first_token: int) -> Iterator[_Window]:
        """A long sentence is encoded in overlapping windows, each speaking for its middle."""
        pieces = [piece for word in words for piece in word]
        tokens = [token for token, word in enumerate(words, first_token) for _ in word]
        size, done = self.record.window, 0
        while done < len(pieces):
            start = max(min(done - size // 4, len(pieces) - size), 0)
            end = min(start + size, len(pieces))
            stop = end if end == len(pieces) else end - size // 4
            before, after = len(self._opening) + done - start, end - stop + len(self._closing)
            yield _Window(
                self._opening + pieces[start:end] + self._closing,
                [-1] * before + tokens[done:stop] + [-1] * after,
            )
            done = stop

    def _run(self, pieces: list[list[int]]) -> NDArray[np.float32]:
        import torch

        # The caller's threads fill the cores, and one thread always adds in the same order.
        torch.set_num_threads(1)
        with torch.inference_mode(), torch.autocast("cpu", enabled=self._in_bfloat16):
            inputs = torch.tensor(pieces, device=self._network.device)
            layers = self._network(input_ids=inputs, output_hidden_states=True).hidden_states
            mean = torch.stack(layers[self.record.first_layer :]).mean(dim=0)
        return np.asarray(mean.float().cpu())


def _use_bfloat16(network: Any) -> bool:
    """Multiply in 16 bits where the processor can: three times as fast, but slower if emulated."""
    import torch

    can_tell = hasattr(torch.cpu, "get_capabilities") and network.device.type == "cpu"
    if not (can_tell and torch.cpu.get_capabilities().get("avx512_bf16")):
        return False
    for layer in network.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.to(torch.bfloat16)
    return True


def _batches(windows: list[_Window]) -> Iterator[list[_Window]]:
    """Windows of one length go together, so that none is padded."""
    windows = sorted(windows, key=lambda window: len(window.pieces))
    for length, equals in groupby(windows, key=lambda window: len(window.pieces)):
        group, size = list(equals), max(_BATCH_PIECES // length, 1)
        yield from (group[first : first + size] for first in range(0, len(group), size))


@contextmanager
def _loading(name: str) -> Iterator[Any]:
    """The `transformers` module, kept quiet, with its failures turned into one message."""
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
    if Path(name).is_dir() or _hub_revision(name):
        logging.disable_progress_bar()  # only a download is worth a bar
    try:
        yield transformers
    except Exception as error:  # the hub's client and the loaders raise a dozen types
        reason = str(error).strip().split("\n")[0]
        raise InputError(
            f"cannot load the encoder '{name}'. It must be a folder, or a model on the Hugging "
            "Face hub, with safetensors weights and no code of its own; its first use needs the "
            f"network. The cause: {reason}"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _hub_revision(name: str) -> str | None:
    """The commit of a hub model that has been downloaded."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # not a possible name, which the loader will say
        return None
    return Path(config).parent.name if isinstance(config, str) else None


def _checksum(network: Any) -> int:
    checksum = 0
    for name, weights in sorted(network.named_parameters()):
        if not name.startswith(_UNUSED):
            checksum = zlib.crc32(weights.detach().contiguous().numpy().data, checksum)
    return checksum
