"""An encoder that keeps its vectors, so that the runs of a table encode each sentence once."""

import json
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

from ccgctx.words.encoder import Encoder

STORE = Path("build/vectors.sqlite")


class KeepingEncoder(Encoder):
    def encode(self, sentences):
        keys = [json.dumps([self.record.checksum, *sentence]) for sentence in sentences]
        with closing(sqlite3.connect(STORE, timeout=600)) as store:
            store.execute("create table if not exists vectors (key text primary key, data blob)")
            query = "select key, data from vectors where key = ?"
            kept = dict(row for key in keys for row in store.execute(query, [key]))
            new = {
                key: words for key, words in zip(keys, sentences, strict=True) if key not in kept
            }
            if new:
                vectors = super().encode(list(new.values())).astype(np.float16)
                parts = np.split(vectors, np.cumsum([len(words) for words in new.values()])[:-1])
                rows = {key: part.tobytes() for key, part in zip(new, parts, strict=True)}
                with store:
                    store.executemany("insert or ignore into vectors values (?, ?)", rows.items())
                kept |= rows
        data = np.frombuffer(b"".join(kept[key] for key in keys), np.float16)
        return data.reshape(-1, self.width).astype(np.float32)


keeping_encoder = cache(KeepingEncoder)
