"""A frozen Hugging Face model that gives each token a vector. It needs the extra `pretrained`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.errors import InputError
from ccgctx._util.sparse import offsets
from ccgctx.grammar.dictionary import JOINER, word_key
from ccgctx.words import hub

_LAYERS_AVERAGED = 3
_WIDEST_WINDOW = 256
_WORD_PIECES = 16
_BATCH_PIECES = 1_024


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
        with hub.loading(name):
            network, tokenizer = hub.load(name, revision, like.last_layer if like else None)
            self._use_tokenizer(tokenizer)
            # Two positions go to RoBERTa's offset, and two to the marks around a sentence.
            positions = getattr(network.config, "max_position_embeddings", 512)
            if (window := min(positions - 4, _WIDEST_WINDOW)) < 1:
                raise ValueError("it has too few positions to hold a word")
        # A commit vouches for its weights, and reading them all takes a second.
        checksum = like.checksum if like and revision else hub.checksum(network)
        if like and checksum != like.checksum:
            raise InputError(
                "these are not the weights that the model was trained with; "
                "restore them, or train the model again",
                name,
            )
        depth = network.config.num_hidden_layers
        self.record = like or EncoderRecord(
            name,
            None if is_folder else hub.downloaded_revision(name),
            checksum,
            max(depth - _LAYERS_AVERAGED + 1, 1),
            depth,
            window,
            _WORD_PIECES,
        )
        self.width: int = network.config.hidden_size
        self._network = hub.on_device(network, device)
        self._in_bfloat16 = _use_bfloat16(self._network)

    def _use_tokenizer(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._unknown_piece = tokenizer.unk_token_id or 0
        self._special = set(tokenizer.all_special_ids)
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
    # torch would keep compiled code for each of a thousand shapes of batch: 400 MB, for no gain.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "32")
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
