"""Translating a test set from each kind of input."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, pairwise

from s2st.chain.chain import Chain
from s2st.chain.coupling import Coupling, coupled
from s2st.evaluation.hearing import Heard, Recording, as_said, find_recognizer_family, oracle_items
from s2st.evaluation.manifest import Manifest
from s2st.metrics.realignment import cuts, realigned
from s2st.metrics.scripts import join_tokens, split_tokens
from s2st_models.lattice.graph import Lattice
from s2st_models.lattice.merging import merge_paths
from s2st_models.progress import task
from s2st_mt.source.reading import Item
from s2st_mt.translation import Translation
from s2st_mt.translator import Translator

COUPLINGS: dict[str, Coupling] = {"one-best": "best", "n-best": "nbest", "lattice": "lattice"}
_CHUNK = 500  # sentences between two steps of the progress bar


@dataclass
class Outputs:
    """One condition's results, by row."""

    texts: list[str]
    sources: list[str]  # the words that were translated
    seconds: float
    faults: dict[int, str] = field(default_factory=dict)
    parts: list[list[tuple[Heard, Translation]]] = field(default_factory=list)  # of speech


def translate_all(
    manifest: Manifest, recordings: Sequence[Recording], chain: Chain
) -> Iterator[tuple[str, Outputs]]:
    assert chain.translator
    translator = chain.translator
    # Loading and compiling are no part of any condition's time.
    translator.translate([merge_paths([(["no", "uh"], 0), (["so"], -1)]), "No."], chain.options)
    for name in "text", "verbatim":
        if name in manifest.columns:
            lines, began = [getattr(row, name) for row in manifest.rows], time.perf_counter()
            items = lines if name == "text" else [Lattice.from_words(one.split()) for one in lines]
            results, faults = _translate(name, items, translator, chain)
            texts = [result.text for result in results]
            yield name, Outputs(texts, lines, time.perf_counter() - began, faults)
    if not recordings:
        return
    if family := find_recognizer_family(manifest, recordings, chain):
        translator = translator.hearing(family)
    spoken = partial(_spoken, manifest, recordings, translator, chain)
    for name, coupling in COUPLINGS.items():
        yield name, spoken(name, partial(_coupled_items, coupling))
    if transcripts := manifest.transcripts:

        def oracle(recording: Recording) -> Sequence[Item]:
            said = " ".join(transcripts[number] for number in recording.rows)
            return oracle_items(recording.heard, said, chain.source_language)

        yield "oracle", spoken("oracle", oracle)


def _coupled_items(coupling: Coupling, recording: Recording) -> Sequence[Item]:
    return [coupled(one.item, coupling) for one in recording.heard]


def _spoken(
    manifest: Manifest,
    recordings: Sequence[Recording],
    translator: Translator,
    chain: Chain,
    name: str,
    items_of: Callable[[Recording], Sequence[Item]],
) -> Outputs:
    began, size = time.perf_counter(), len(manifest.rows)
    items = [item for recording in recordings for item in items_of(recording)]
    results, faults = _translate(name, items, translator, chain)
    outputs = Outputs([""] * size, [""] * size, time.perf_counter() - began, parts=[[]] * size)
    owners = [recording for recording in recordings for _ in recording.heard]
    outputs.faults = {owners[n].rows[0]: fault for n, fault in faults.items()}
    remaining, language = iter(results), chain.source_language
    guides = [lines for lines in (*manifest.references, manifest.transcripts) if lines]
    transcripts = manifest.transcripts
    for recording in recordings:
        parts = list(zip(recording.heard, islice(remaining, len(recording.heard)), strict=True))
        words = [(word, n) for n, (_, one) in enumerate(parts) for word in split_tokens(one.text)]
        guide = [guides[0][number] for number in recording.rows]
        bounds = pairwise(cuts([word for word, _ in words], guide))
        for number, (start, stop) in zip(recording.rows, bounds, strict=True):
            own = words[start:stop]
            outputs.texts[number] = join_tokens(word for word, _ in own)
            outputs.parts[number] = [parts[n] for n in dict.fromkeys(n for _, n in own)]
            outputs.sources[number] = " ".join(one.source for _, one in outputs.parts[number])
        if transcripts and len(recording.rows) > 1:
            said = [as_said(transcripts[number], language) for number in recording.rows]
            heard = as_said(" ".join(one.source for _, one in parts), language)
            for number, line in zip(recording.rows, realigned(heard, said), strict=True):
                outputs.sources[number] = line
    return outputs


def _translate(
    name: str, items: Sequence[Item], translator: Translator, chain: Chain
) -> tuple[list[Translation], dict[int, str]]:
    """An item that fails gives no words, and its fault."""
    results: list[Translation] = []
    faults = {}

    def attempt(some: Sequence[Item]) -> None:
        try:
            results.extend(translator.translate(some, chain.options, chain.jobs))
        except Exception as error:  # leaving it out would flatter the score
            if len(some) == 1:
                faults[len(results)] = f"its {name} input could not be translated ({error!r})"
                results.append(Translation("", "", 0.0))
            else:
                attempt(some[: len(some) // 2])
                attempt(some[len(some) // 2 :])

    with task(f"Translating the {name} input", len(items)) as advance:
        for start in range(0, len(items), _CHUNK):
            attempt(chunk := items[start : start + _CHUNK])
            advance(len(chunk))
    return results, faults
