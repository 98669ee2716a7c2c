"""One set of a KB's arrays: the base, or the overlay whose files bear a prefix."""

from pathlib import Path

import numpy as np

from ukplink.kb.schema import OVERLAY_PREFIX
from ukplink.kb.spelling import near_names
from ukplink.kb.storage import ArrayFolder
from ukplink.util.arrays import HashIndex, Ragged, decode_rows
from ukplink.util.compiled import Array


class SegmentFiles(ArrayFolder):
    def __init__(self, path: Path, prefix: str = "") -> None:
        super().__init__(path)
        self.prefix = prefix

    def file(self, name: str) -> Path:
        return super().file(self.prefix + name)


class Segment(SegmentFiles):
    def __init__(self, path: Path, prefix: str = "") -> None:
        super().__init__(path, prefix)
        names = (file.stem.removeprefix(prefix) for file in path.glob(f"{prefix}*.npy"))
        # All at once, so that a KB replaced on disk never mixes old arrays with new ones.
        self.arrays = {
            name: ArrayFolder.array(self, name)
            for name in names
            if not name.startswith((OVERLAY_PREFIX, "."))  # macOS leaves "._" files on copies
        }
        self._raggeds: dict[str, Ragged] = {}
        self._indexes: dict[str, HashIndex] = {}

    def array(self, name: str) -> Array:
        return self.arrays[name]

    def ragged(self, name: str) -> Ragged:
        if name not in self._raggeds:
            self._raggeds[name] = super().ragged(name)
        return self._raggeds[name]

    def index(self, name: str) -> HashIndex:
        return self._indexes.get(name) or self._indexes.setdefault(name, super().index(name))

    def __len__(self) -> int:
        return int(np.size(self.arrays["entity.flags"]))

    def entries(self, keys: Array) -> tuple[Array, Array, Array, Array]:
        """Owners, entities, counts with the self-training sample's share last, and flags."""
        table = self.ragged("entries")
        owners, positions = table.rows(self.index("names").find(keys)).positions()
        return (
            owners,
            table.values[positions].astype(np.int64),
            self.array("entries.counts").take(positions, 0),
            self.array("entries.flags")[positions],
        )

    def names_near(self, spellings: Ragged) -> tuple[Array, Array, list[str]]:
        known = self.ragged("spellings")
        owners, names = near_names(self.array("halves"), known, spellings)
        return owners, self.index("names").keys[names], decode_rows(known.rows(names))
