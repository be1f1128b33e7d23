"""Choosing the stem that each input's outputs are named after."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count

from s2st.batch.fingerprints import Fingerprint, is_extension_of
from s2st.batch.ledger import Ledger, Owner, fold_stem
from s2st.chain.inputs import VIDEO_SUFFIXES, Input
from s2st.formats import FORMATS
from s2st.formats.video import video_suffix
from s2st.formats.writer import Context


class StemAllocator:
    """`a.mp3` gets `a`; beside `a.wav` it gets `a.mp3`, and beside another `a.mp3`, `a.mp3-2`.

    An input keeps a stem that the ledger has for it. Any other stem is provisional, since a
    concurrent run may record it first: release it and allocate again inside `Ledger.lock`.
    """

    def __init__(self, inputs: Sequence[Input], ledger: Ledger) -> None:
        self._ledger = ledger
        self._short_stem_counts = Counter(fold_stem(_get_short_stem(given)) for given in inputs)
        self._holders: dict[str, Input] = {}  # by folded stem: the input of this run that owns it
        self._reserved: set[str] = set()  # the provisional stems, folded

    def allocate_stem(self, given: Input, fingerprint: Fingerprint | None) -> str:
        if owner := self._find_own_stem(given, fingerprint):
            self.confirm_stem(given, owner.stem)
            return owner.stem
        stem = next(filter(self._is_free, self._generate_stems(given)))
        self._reserved.add(fold_stem(stem))
        return stem

    def confirm_stem(self, given: Input, stem: str) -> None:
        """Keep the other inputs of this run from `stem`, which the ledger has for `given`."""
        self._holders[fold_stem(stem)] = given

    def release_stem(self, stem: str) -> None:
        self._reserved.discard(fold_stem(stem))

    def _is_free(self, stem: str) -> bool:
        return fold_stem(stem) not in self._reserved and not self._ledger.get_owner(stem)

    def _generate_stems(self, given: Input) -> Iterator[str]:
        if self._short_stem_counts[fold_stem(short_stem := _get_short_stem(given))] == 1:
            yield short_stem
        yield (name := given.name.as_posix())
        yield from (f"{name}-{number}" for number in count(2))

    def _find_own_stem(self, given: Input, fingerprint: Fingerprint | None) -> Owner | None:
        """Prefer the same file, then an earlier version of it, then a copy or a moved original."""
        owners = [
            owner
            for owner in self._ledger.find_owners(fingerprint)
            if _is_stem_of(owner.stem, given)
            and self._holders.get(fold_stem(owner.stem), given) is given
        ]
        if not fingerprint:
            return next((owner for owner in owners if not owner.fingerprint), None)
        same_content = [
            owner
            for owner in owners
            if owner.fingerprint and owner.fingerprint.digest == fingerprint.digest
        ]
        matches = (
            [owner for owner in same_content if fingerprint.path in owner.stamps]
            or [owner for owner in owners if self._is_superseded(owner, given, fingerprint)]
            or same_content
        )
        return matches[0] if matches else None

    def _is_superseded(self, owner: Owner, given: Input, fingerprint: Fingerprint) -> bool:
        """Return whether `fingerprint` is a new version of `owner`, whose outputs it may replace.

        Text is edited in place. A recording with new content is another recording, as on a reused
        memory card, unless it has only grown. Outputs that a copy still needs are never replaced.
        """
        if not owner.fingerprint or fingerprint.path not in owner.stamps:
            return False
        for copy_path in owner.stamps.keys() - {fingerprint.path}:
            with suppress(OSError):
                if self._ledger.get_digest(copy_path) == owner.fingerprint.digest:
                    return False
        return given.kind != "audio" or is_extension_of(fingerprint, owner.fingerprint)


def _get_short_stem(given: Input) -> str:
    return given.name.with_suffix("").as_posix()


def _is_stem_of(stem: str, given: Input) -> bool:
    name = given.name.as_posix()
    return stem in (_get_short_stem(given), name) or re.sub(r"-\d+$", "", stem) == name


def get_output_suffixes(given: Input, formats: Sequence[str], context: Context) -> dict[str, str]:
    """Return what follows the stem, such as `.es.txt`, for each of `formats` that `given` has."""
    suffixes = {}
    for name in formats:
        if name == "video" and not is_video(given):
            continue
        is_source = FORMATS[name].in_source_language or not context.target_language
        language = context.source_language if is_source else context.target_language
        suffix = video_suffix(given.name) if name == "video" else f".{name}"
        suffixes[name] = f".{language}{suffix}"
    return suffixes


def is_video(given: Input) -> bool:
    return given.name.suffix.lower() in VIDEO_SUFFIXES
