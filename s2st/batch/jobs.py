"""One input's work: which outputs are due, and writing them without losing any other."""

import errno
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import xxhash

from s2st.batch.fingerprints import (
    create_unique_fingerprint,
    is_extension_of,
    read_fingerprint,
)
from s2st.batch.ledger import STATE_DIRECTORY, Ledger
from s2st.batch.naming import StemAllocator
from s2st.batch.protection import InputFiles
from s2st.batch.summary import Outcome, Status, format_warning
from s2st.chain.inputs import Input
from s2st.chain.isolation import convert_unexpected_errors
from s2st.chain.segments import Segment, SegmentWarning
from s2st.formats.output import write
from s2st.formats.writer import Context
from s2st_models.drafts import open_draft_directory
from s2st_models.errors import BadInput, CutShort, S2stError
from s2st_models.files import describe_write_error, replace_file, writing
from s2st_models.progress import notice


def digest_of(settings: Any) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(settings, sort_keys=True).encode())


@dataclass
class Job:
    """Prints an input's results."""

    given: Input
    due: dict[str, Path | None]  # by format
    kept: list[Path] = field(default_factory=list)
    fault: str | None = None
    warnings: list[SegmentWarning] = field(default_factory=list)

    def run(self, segments: Iterable[Segment], context: Context) -> Outcome:
        self.fault, self.warnings = None, []
        try:
            with convert_unexpected_errors(self.given):
                context = replace(context, path=self.given.path)
                segment_count = self._write(self._collect_diagnostics(segments), context)
        except BadInput as error:
            self.fault = str(error)
            return self._build_outcome("failed")
        if not segment_count and self.given.path and self.given.kind == "audio":
            notice(f"No speech was heard in {self.given.path}.")
        return self._build_outcome("done" if self.due else "skipped")

    def skip(self) -> Outcome:
        """Return the outcome of a job that has no output due, and repeat its warnings."""
        self._report_warnings(self.warnings)
        return self._build_outcome("skipped")

    def _build_outcome(self, status: Status) -> Outcome:
        written = tuple(filter(None, self.due.values())) if status == "done" else ()
        kept, warnings = tuple(self.kept), tuple(self.warnings)
        return Outcome(self.given.path, status, written, kept, self.fault, warnings)

    def _report_warnings(self, warnings: Iterable[SegmentWarning]) -> None:
        for warning in warnings:
            notice(f"warning: {format_warning(self.given.path, warning)}")

    def _collect_diagnostics(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        try:
            for segment in segments:
                self._report_warnings(segment.warnings)
                self.warnings += segment.warnings
                yield segment
        except CutShort as error:
            self.fault = str(error)

    def _write(self, segments: Iterable[Segment], context: Context) -> int:
        return write(segments, self.due, context)


@dataclass(frozen=True)
class Destination:
    """What the jobs of one run into an output directory share."""

    directory: Path
    ledger: Ledger
    stems: StemAllocator
    input_files: InputFiles
    overwrite: bool

    @contextmanager
    def open_drafts(self) -> Iterator[Path]:
        """Yield a directory for unfinished outputs, after deleting those of killed runs."""
        state_directory = self.directory / STATE_DIRECTORY
        with writing(self.directory):
            state_directory.mkdir(parents=True, exist_ok=True)
            with open_draft_directory(state_directory, "drafts-") as draft_directory:
                yield draft_directory


class FileJob(Job):
    """Writes an input's results into files.

    By format, `suffixes` has what follows the stem, and `settings` a digest of everything but the
    input that determines the output.
    """

    def __init__(
        self,
        given: Input,
        suffixes: Mapping[str, str],
        settings: Mapping[str, str],
        destination: Destination,
    ) -> None:
        super().__init__(given, {})
        self._suffixes, self._settings = suffixes, settings
        self._destination, self._ledger = destination, destination.ledger
        self._fingerprint = read_fingerprint(given.path)
        self._is_reproducible = self._fingerprint is not None
        self._plan_job()
        # A file that seems to be the user's may have come from a concurrent run a moment ago.
        while self.kept and self._ledger.refresh():
            destination.stems.release_stem(self._stem)
            self._plan_job()
        if self.due and not self._ledger.get_owner(self._stem):
            self.due = dict(self._get_output_paths())  # the final stem may need every format
        for path in self._get_output_paths().values():
            if record := self._ledger.find_record(path):
                self.fault = record.fault
            if record := record or self._ledger.get_latest_record(path):
                self.warnings = list(record.warnings)

    def skip(self) -> Outcome:
        """Also record a moved, copied or touched input, so that it is not read in full again."""
        fingerprint, owner = self._fingerprint, self._ledger.get_owner(self._stem)
        if fingerprint and owner and owner.stamps.get(fingerprint.path) != fingerprint.stamp:
            with self._ledger.lock():
                owner = self._ledger.get_owner(self._stem)
                if owner and owner.fingerprint and owner.fingerprint.digest == fingerprint.digest:
                    self._ledger.append_entry({}, fingerprint=fingerprint, stem=self._stem)
        return super().skip()

    def _plan_job(self) -> None:
        # An input of any other size cannot be in the ledger, and is not read until its turn.
        if self._fingerprint and self._ledger.has_input_of_size(self._fingerprint.size):
            self._fingerprint = self._ledger.add_digest(self._fingerprint)
        self._stem = self._destination.stems.allocate_stem(self.given, self._fingerprint)
        for path in self._get_output_paths().values():
            if path in self._destination.input_files:
                raise S2stError(
                    f"{path} is an input and would be overwritten; choose another --out"
                )
        self._plan_outputs(self._suffixes)

    def _get_output_paths(self) -> dict[str, Path]:
        directory = self._destination.directory
        return {name: directory / f"{self._stem}{end}" for name, end in self._suffixes.items()}

    def _get_recipe(self, name: str) -> str:
        """Return the recipe of format `name`; a random one if the input cannot be read again."""
        if self._is_reproducible and self._fingerprint and self._fingerprint.digest:
            return digest_of([self._fingerprint.digest, self._settings[name]])
        return os.urandom(8).hex()

    def _plan_outputs(self, names: Iterable[str]) -> None:
        """Sort the outputs into `due` (only formats in `names`), `kept` and up to date."""
        self.due, self.kept, overwrite = {}, [], self._destination.overwrite
        for name, path in self._get_output_paths().items():
            is_protected = not overwrite and self._ledger.is_user_file(path)
            record = None if overwrite else self._ledger.find_record(path)
            if is_protected or path in self._destination.input_files:
                self.kept.append(path)
            elif name in names and not (record and record.recipe == self._get_recipe(name)):
                self.due[name] = path

    def _write(self, segments: Iterable[Segment], context: Context) -> int:
        self._fingerprint = self._fingerprint and self._ledger.add_digest(self._fingerprint)
        with self._destination.open_drafts() as directory:
            draft_paths = {name: directory / f"{name}{self._suffixes[name]}" for name in self.due}
            try:
                segment_count = write(segments, draft_paths, context)
                self._verify_input()
                self._commit_drafts(draft_paths)
            except OSError as error:
                message = describe_write_error(self._find_failed_output(draft_paths, error), error)
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise S2stError(f"{message}, and the same command will resume") from error
                raise BadInput(message) from error
        return segment_count

    def _find_failed_output(self, draft_paths: Mapping[str, Path], error: OSError) -> Path:
        """Return the output that `error` names, or else the one with the largest draft."""
        output_paths = self._get_output_paths()
        sizes = {name: path.stat().st_size for name, path in draft_paths.items() if path.exists()}
        named = [name for name, path in draft_paths.items() if str(path) == error.filename]
        return output_paths[max(named or draft_paths, key=lambda name: sizes.get(name, 0))]

    def _verify_input(self) -> None:
        """Set the fingerprint to the content that was read, in case the file has changed since."""
        initial, current = self._fingerprint, read_fingerprint(self.given.path)
        current = current and self._ledger.add_digest(current)
        if initial and current and initial.digest and initial.digest == current.digest:
            self._fingerprint = current
        elif self.given.path and (initial or current):
            self._is_reproducible = False
            if not (initial and current and is_extension_of(current, initial)):
                self._fingerprint = create_unique_fingerprint(self.given.path)

    def _commit_drafts(self, draft_paths: Mapping[str, Path]) -> None:
        """Choose the final stem, record the drafts that are still due, and rename them.

        Since this job was planned, another run may have taken the stem or written the same
        outputs, and the user may have edited them.
        """
        digests = {name: self._ledger.get_digest(path) for name, path in draft_paths.items()}
        stems = self._destination.stems
        with self._ledger.lock():
            stems.release_stem(self._stem)
            self._stem = stems.allocate_stem(self.given, self._fingerprint)
            self._plan_outputs(draft_paths)
            paths = {name: path for name, path in self.due.items() if path}
            self._report_reused_path()
            self._ledger.append_entry(
                {path: (digests[name], self._get_recipe(name)) for name, path in paths.items()},
                fingerprint=self._fingerprint,
                stem=self._stem,
                fault=self.fault,
                warnings=self.warnings,
            )
            stems.confirm_stem(self.given, self._stem)
            for name, path in paths.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                replace_file(draft_paths[name], path)

    def _report_reused_path(self) -> None:
        fingerprint = self._fingerprint
        if not fingerprint or self._ledger.get_owner(self._stem):
            return
        if any(fingerprint.path in owner.stamps for owner in self._ledger.find_owners(fingerprint)):
            notice(
                f"{self.given.path} differs from the earlier input with that path, whose outputs "
                f"are kept; writing {self._destination.directory / self._stem}.*"
            )
