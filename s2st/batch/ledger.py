"""The record of what s2st has written into an output directory, and from which inputs.

The ledger is an append-only file of JSON lines. A batch output is recorded before it is renamed
into place, so wherever a run is killed, the file that is there is known to be s2st's. Concurrent
runs choose names, record and rename inside `Ledger.lock`.
"""

import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from s2st.batch.fingerprints import Fingerprint, compute_digest, get_stamp_size, read_stamp
from s2st.chain.segments import SegmentWarning
from s2st_models.errors import S2stError

STATE_DIRECTORY = ".s2st"
FORMAT_VERSION = 1
BATCH = "batch"  # the producer of the outputs of `translate` and `transcribe`
_LOCK_POLL_SECONDS = 0.005


class OutputRecord(NamedTuple):
    recipe: str  # the digest of everything that determined the output
    fault: str | None = None  # of its input
    warnings: tuple[SegmentWarning, ...] = ()  # of its input's segments


@dataclass
class Owner:
    """The input content that the outputs named after `stem` were made from."""

    stem: str
    fingerprint: Fingerprint | None  # None for standard input and pipes
    stamps: dict[Path, str] = field(default_factory=dict)  # of each copy of that content


def fold_stem(stem: str) -> str:
    """Return a key that is equal for stems which some file systems treat as one name."""
    return unicodedata.normalize("NFC", stem).casefold()


class Ledger:
    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self._path = directory / STATE_DIRECTORY / "ledger.jsonl"
        self._offset = 0  # bytes of the file that have been read
        self._owners: dict[str, Owner] = {}  # by folded stem
        self._stems: dict[Path | str | None, set[str]] = defaultdict(set)  # by input path or digest
        self._input_sizes: set[int] = set()
        # By producer and output name, then by the output's digest.
        self._records: dict[tuple[str, str], dict[str, OutputRecord]] = {}
        self._digests: dict[str, str] = {}  # by stamp
        self.refresh()

    def refresh(self) -> bool:
        """Read the entries that any run has appended since the last call; return whether any."""
        lines, has_new_entries = [], False
        with suppress(FileNotFoundError, NotADirectoryError), self._path.open("rb") as file:
            if os.fstat(file.fileno()).st_size < self._offset:  # the user deleted the ledger
                self._offset = 0
            file.seek(self._offset)
            lines = file.read().splitlines(keepends=True)
        end_offset = self._offset
        for line in lines:
            end_offset += len(line)
            # A line is torn by a kill or a full disk, or, if last, is still being written.
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                self._apply_entry(json.loads(line))
                self._offset, has_new_entries = end_offset, True
        return has_new_entries

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Exclude other runs from the ledger, and bring it up to date."""
        from filelock import FileLock

        lock_path = self._path.with_suffix(".lock")
        lock_path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock_path).acquire(poll_interval=_LOCK_POLL_SECONDS):
            try:
                self.refresh()
                yield
            finally:
                with suppress(OSError):  # filelock retries if it has locked a deleted file
                    lock_path.unlink()

    def get_digest(self, path: Path) -> str:
        """Return the checksum of `path`, which is read in full only if its stamp is new."""
        return self._get_stamped_digest(path, read_stamp(path))

    def add_digest(self, fingerprint: Fingerprint) -> Fingerprint:
        """Return `fingerprint` with its digest; unchanged if the file has changed or is gone."""
        with suppress(OSError):
            if not fingerprint.digest and read_stamp(fingerprint.path) == fingerprint.stamp:
                digest = self._get_stamped_digest(fingerprint.path, fingerprint.stamp)
                return fingerprint._replace(digest=digest)
        return fingerprint

    def has_input_of_size(self, size: int) -> bool:
        return size in self._input_sizes

    def get_owner(self, stem: str) -> Owner | None:
        return self._owners.get(fold_stem(stem))

    def find_owners(self, fingerprint: Fingerprint | None) -> list[Owner]:
        """Return the owners of the stems ever used for the path or the digest of `fingerprint`."""
        keys: list[Path | str | None] = [fingerprint.path if fingerprint else None]
        if fingerprint and fingerprint.digest:
            keys.append(fingerprint.digest)
        stems = {stem for key in keys for stem in self._stems.get(key, ())}
        return [self._owners[stem] for stem in sorted(stems)]

    def is_batch_output(self, path: Path) -> bool:
        """Return whether a batch has ever written `path`, whatever it contains now."""
        return bool(self._records) and (BATCH, self._get_output_name(path)) in self._records

    def get_latest_record(self, path: Path) -> OutputRecord | None:
        """Return the record of what a batch last wrote to `path`, even if it was edited since."""
        records = self._records.get((BATCH, self._get_output_name(path)), {})
        return next(reversed(records.values()), None)

    def find_record(self, path: Path, producer: str = BATCH) -> OutputRecord | None:
        """Return the record of `path`; None unless it is exactly as `producer` wrote it."""
        records = self._records.get((producer, self._get_output_name(path)))
        with suppress(OSError):
            if records and path.is_file():
                return records.get(self.get_digest(path))
        return None

    def is_user_file(self, path: Path, producer: str = BATCH) -> bool:
        """Return whether replacing `path` would lose content that `producer` did not write.

        An empty file, as left by `mktemp` or a power cut, has nothing to lose.
        """
        try:
            return path.stat().st_size > 0 and not self.find_record(path, producer)
        except OSError:  # it is missing, or writing it will show what is wrong
            return False

    def append_entry(
        self,
        outputs: Mapping[Path, tuple[str, str]],
        *,
        producer: str = BATCH,
        fingerprint: Fingerprint | None = None,
        stem: str | None = None,
        fault: str | None = None,
        warnings: Sequence[SegmentWarning] = (),
    ) -> None:
        """Record `outputs`, which maps each path to its digest and recipe. Call inside `lock`."""
        entry = {
            "format": FORMAT_VERSION,
            "producer": producer,
            "input": fingerprint and [self._get_input_name(fingerprint.path), *fingerprint[1:]],
            "stem": stem,
            "outputs": {self._get_output_name(path): value for path, value in outputs.items()},
            "fault": fault,
            "warnings": list(map(asdict, warnings)),
        }
        with self._path.open("ab") as file:  # the line feed ends a torn entry before this one
            file.write(b"\n" + json.dumps(entry).encode())
        self.refresh()

    def _apply_entry(self, entry: dict[str, Any]) -> None:
        if entry["format"] > FORMAT_VERSION:
            raise S2stError(f"{self._path} is from a later s2st; upgrade, or choose another --out")
        if entry["input"]:
            name, stamp, digest = entry["input"]
            path = Path(os.path.normpath(self.directory / name))
            self._set_owner(entry["stem"], Fingerprint(path, stamp, digest))
        elif entry["stem"] and not self.get_owner(entry["stem"]):
            self._owners[fold_stem(entry["stem"])] = Owner(entry["stem"], None)
            self._stems[None].add(fold_stem(entry["stem"]))
        warnings = tuple(SegmentWarning(**fields) for fields in entry.get("warnings", ()))
        for name, (digest, recipe) in entry["outputs"].items():
            records = self._records.setdefault((entry.get("producer", BATCH), name), {})
            records.pop(digest, None)  # so that the latest record is the last
            records[digest] = OutputRecord(recipe, entry["fault"], warnings)

    def _set_owner(self, stem: str, fingerprint: Fingerprint) -> None:
        path, stamp, digest = fingerprint
        self._input_sizes.add(fingerprint.size)
        owner = self.get_owner(stem)
        if not (owner and owner.fingerprint and owner.fingerprint.digest == digest):
            owner = self._owners[fold_stem(stem)] = Owner(stem, fingerprint)
        owner.stamps[path] = stamp
        self._stems[path].add(fold_stem(stem))
        if digest:
            self._stems[digest].add(fold_stem(stem))
            self._digests[stamp] = digest

    def _get_stamped_digest(self, path: Path, stamp: str) -> str:
        if stamp not in self._digests:
            self._digests[stamp] = compute_digest(path, get_stamp_size(stamp))
        return self._digests[stamp]

    def _get_input_name(self, path: Path) -> str:
        try:
            return os.path.relpath(path, self.directory)
        except ValueError:  # `path` is on another Windows drive
            return str(path)

    def _get_output_name(self, path: Path) -> str:
        return Path(self._get_input_name(path.parent.resolve() / path.name)).as_posix()
