"""One run over a test set, with all that its table and its report are made from."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import astuple
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path

import xxhash

from s2st.batch.jobs import digest_of
from s2st.chain.chain import Chain
from s2st.evaluation.conditions import translate_all
from s2st.evaluation.hearing import as_said, hear
from s2st.evaluation.manifest import Manifest
from s2st.evaluation.results import RECOGNIZED, Condition, Evaluation
from s2st.metrics.scorer import SAMPLES, SEED, Scorer, Statistics
from s2st.metrics.words import Style
from s2st_models.progress import task


class Experiment:
    """`other` holds another system's hypotheses, by condition."""

    def __init__(
        self, manifest: Manifest, chain: Chain, style: Style, other: Mapping[str, list[str]]
    ) -> None:
        self.manifest, self.chain, self._style = manifest, chain, style
        references, transcripts = manifest.references, manifest.transcripts
        self.scorer = Scorer(references, style) if references else None
        began, has_speech = time.perf_counter(), manifest.columns & {"audio", "lattice"}
        self.recordings = hear(manifest, chain) if has_speech else []
        self._listening = (time.perf_counter() - began) * manifest.has_audio
        self.outputs = dict(translate_all(manifest, self.recordings, chain))
        self.other = {name: lines for name, lines in other.items() if name in self.outputs}

        self.said = self._as_said(transcripts) if transcripts and has_speech else None
        self.listener = Scorer([self.said], Style(), ["wer"]) if self.said else None
        self.statistics: dict[str, Statistics] = {}
        self.errors: dict[str, Statistics] = {}
        with task("Scoring", len(self.outputs)) as advance:
            for name, outputs in self.outputs.items():
                if self.scorer:
                    self.statistics[name] = self.scorer.statistics(outputs.texts)
                if self.listener and name in RECOGNIZED:
                    self.errors[name] = self.listener.statistics(self._as_said(outputs.sources))
                advance(1)

    def _as_said(self, lines: list[str]) -> list[str]:
        return [as_said(line, self.chain.source_language) for line in lines]

    @cached_property
    def evaluation(self) -> Evaluation:
        baseline = "one-best" if self.recordings else next(iter(self.outputs))
        faults = {row: one.fault for one in self.recordings if one.fault for row in one.rows}
        for outputs in self.outputs.values():
            faults |= outputs.faults
        against = {
            name: self.scorer.scores(self.statistics[name], self.scorer.statistics(lines))
            for name, lines in self.other.items()
            if self.scorer
        }
        return Evaluation(
            {name: self._condition(name, baseline) for name in self.outputs},
            baseline,
            self._signature(),
            {self.manifest.rows[row].id: faults[row] for row in sorted(faults)},
            against,
        )

    def _condition(self, name: str, baseline: str) -> Condition:
        def scores(scorer: Scorer | None, statistics: dict[str, Statistics]) -> dict:
            if not scorer or name not in statistics:
                return {}
            return scorer.scores(
                statistics[name], statistics[baseline] if name != baseline else None
            )

        outputs = self.outputs[name]
        seconds = outputs.seconds + self._listening * (name in RECOGNIZED)
        return Condition(
            name,
            scores(self.scorer, self.statistics),
            scores(self.listener, self.errors).get("wer"),
            sum(len(line.split()) for line in outputs.sources) / seconds,
            outputs.texts,
        )

    def _hash_data(self) -> str:
        """Hash the manifest's text and the content of its recordings or lattices, not the paths."""
        rows, hash_file = self.manifest.rows, cache(_hash_file)
        digest = xxhash.xxh3_64(
            digest_of([[row.verbatim, row.text, row.references] for row in rows]).encode()
        )
        for recording in self.recordings:
            row = rows[recording.rows[0]]
            if self.manifest.has_audio:
                digest.update(f"{recording.rows} {row.span} {hash_file(row.audio)}".encode())
                continue
            for lattice in (sentence.lattice for sentence in recording.heard):
                for array in lattice.source, lattice.target, lattice.word, lattice.scores:
                    digest.update(array.tobytes())
                digest.update(
                    f"{recording.rows} {list(lattice.words)} {lattice.provenance}".encode()
                )
        return digest.hexdigest()

    def _signature(self) -> str:
        chain, scorer = self.chain, self.scorer or self.listener
        assert scorer
        style = self._style._replace(tokenizer=scorer.style.tokenizer)
        fields = {
            "s2st": version("s2st"),
            "pair": f"{chain.source_language}-{chain.target_language}",
            "data": self._hash_data()[:8],
            "recognizer": self.manifest.has_audio and chain.recognizer_edition,
            "translator": digest_of(chain.settings["translator"])[:8],
            "words": chain.words and digest_of(chain.settings["words"])[:8],
            "track": chain.track,
            "search": ",".join(map(str, astuple(chain.options)[:3])),
            "nrefs": len(self.manifest.references),
            "case": "lc" if style.lowercase else "mixed",
            "punct": "yes" if style.punctuation else "no",
            "tok": style.tokenizer,
            "bs": SAMPLES,
            "seed": SEED,
            "sacrebleu": version("sacrebleu"),
        }
        return "|".join(f"{name}:{value}" for name, value in fields.items() if value)


def _hash_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:  # reported as the segment's failure
        return ""
