"""`moses.ini`: where a system's files are, what their columns hold, and the weights."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from s2st_models.errors import S2stError
from s2st_models.files import SMALL_FILE, read_text
from s2st_mt.features import ORIENTATION, PHRASE

INI = "moses.ini"
STANDARD_COLUMNS = ("inverse_phrase", "inverse_lexical", "phrase", "lexical")

_COLUMNS_COMMENT = "# s2st columns:"  # names the scores of a table that has more than the four
_DIRECTIONS = {
    "bidirectional": tuple(ORIENTATION),
    "backward": tuple(ORIENTATION)[:3],
    "forward": tuple(ORIENTATION)[3:],
}
_ROLES = {
    "PhraseDictionaryMemory": "phrases",
    "LexicalReordering": "reordering",
    "KENLM": "lm",
    "SRILM": "lm",
    "IRSTLM": "lm",
    "WordPenalty": "words",
    "PhrasePenalty": "count",
    "Distortion": "distortion",
    "UnknownWordPenalty": "unknown",
    "InputFeature": "input",
}
# Our name for each, and the sign: Moses counts words downwards.
_COUNTERS = {"words": ("words", -1), "count": ("phrases", 1), "distortion": ("distortion", 1)}
_BINARY_TABLE = re.compile("ProbingPT|PhraseDictionary(Compact|Binary|OnDisk)")


class ScoreTable(NamedTuple):
    path: Path
    columns: tuple[str, ...]  # our name for each of its scores


@dataclass(frozen=True)
class Configuration:
    phrases: ScoreTable
    reordering: ScoreTable | None
    lm: Path
    weights: Mapping[str, float]  # under our names, for the features that Moses has


class _Feature(NamedTuple):
    name: str
    settings: dict[str, str]
    weights: list[float]

    def named_weights(self, columns: Sequence[str]) -> dict[str, float]:
        if len(self.weights) != len(columns):
            numbers = f"{len(columns)} numbers" if len(columns) > 1 else "a number"
            raise ValueError(f"[weight] needs {numbers} after {self.name}=")
        return dict(zip(columns, self.weights, strict=True))


def read_configuration(path: Path) -> Configuration:
    """Read a `moses.ini`, or the one in a folder."""
    if path.is_dir():
        path = path / INI
    lines = [line.strip() for line in read_text(path, SMALL_FILE).splitlines()]
    try:
        return _configure(path.parent, _features(_sections(lines)), _named_columns(lines))
    except ValueError as error:
        raise S2stError(f"{path}: {error}") from error


def _sections(lines: Sequence[str]) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    section: list[str] = []
    for line in filter(None, (line.partition("#")[0].strip() for line in lines)):
        if line.startswith("["):
            section = sections.setdefault(line.strip("[] ").lower(), [])
        else:
            section.append(re.sub(r"\s*=\s*", "=", line))
    return sections


def _named_columns(lines: Sequence[str]) -> list[str]:
    named = [line for line in lines if line.startswith(_COLUMNS_COMMENT)]
    columns = named[0].removeprefix(_COLUMNS_COMMENT).split() if named else []
    if strange := set(columns) - PHRASE.keys():
        raise ValueError(f"there is no feature {min(strange)}; export the system again")
    return columns


def _features(sections: Mapping[str, list[str]]) -> dict[str, _Feature]:
    """Each feature, by its role."""
    if "feature" not in sections:
        raise ValueError("it has no [feature] section; give the moses.ini of Moses 2.1 or later")
    weights = dict(line.partition("=")[::2] for line in sections.get("weight", []))
    features = {}
    for kind, *pairs in map(str.split, sections["feature"]):
        settings = dict(pair.partition("=")[::2] for pair in pairs)
        name = settings.get("name", f"{kind}0")
        if _BINARY_TABLE.fullmatch(kind):
            raise ValueError(f"{kind} is binary; name the text table with PhraseDictionaryMemory")
        if kind not in _ROLES or _ROLES[kind] in features:
            raise ValueError(f"s2st has no place for {name}; remove it from [feature]")
        if any(value != "0" for key, value in settings.items() if key.endswith("factor")):
            raise ValueError(f"{name} uses factors; give a system of plain words")
        features[_ROLES[kind]] = _Feature(name, settings, _numbers(name, weights.get(name, "")))
    return features


def _numbers(name: str, text: str) -> list[float]:
    try:
        numbers = list(map(float, text.split()))
    except ValueError:
        numbers = [math.nan]
    if not all(abs(number) < 1e6 for number in numbers):
        raise ValueError(f"{name}= has {text!r}; give numbers such as 0.2")
    return numbers


def _configure(folder: Path, features: Mapping[str, _Feature], named: list[str]) -> Configuration:
    if not {"phrases", "lm"} <= features.keys():
        raise ValueError("a phrase table or a language model is missing; add it to [feature]")
    table, lm = features["phrases"], features["lm"]
    # Before PhrasePenalty, a fifth score of e counted the phrases.
    columns = tuple(named) or STANDARD_COLUMNS + ("phrases",) * (len(table.weights) == 5)
    weights = table.named_weights(columns) | lm.named_weights(["lm"])
    for role, (name, sign) in _COUNTERS.items():
        if role in features:
            weights[name] = weights.get(name, 0) + sign * features[role].named_weights([name])[name]
    reordering = None
    if feature := features.get("reordering"):
        reordering = ScoreTable(_locate(folder, feature), _orientations(feature))
        weights.update(feature.named_weights(reordering.columns))
    phrases = ScoreTable(_locate(folder, table), columns)
    return Configuration(phrases, reordering, _locate(folder, lm), weights)


def _orientations(feature: _Feature) -> tuple[str, ...]:
    kind = feature.settings.get("type", "")
    parts = set(kind.split("-"))
    for direction, columns in _DIRECTIONS.items():
        if {"msd", "fe", direction} <= parts and "hier" not in parts:
            return columns
    raise ValueError(f"s2st lacks the reordering type {kind!r}; use wbe-msd-bidirectional-fe")


def _locate(folder: Path, feature: _Feature) -> Path:
    """Moses lets a path leave out .gz; a system that was moved has its files beside it."""
    named = Path(feature.settings.get("path", ""))
    for place in (folder / named, folder / named.name):
        for path in (place, Path(f"{place}.gz")):
            if os.path.isfile(path):  # noqa: PTH113 (Path.is_file may raise)
                return path
    raise ValueError(f"the file of {feature.name}, {named}, does not exist; correct its path=")


def format_configuration(system: Configuration, order: int, distortion_limit: int) -> str:
    def listed(columns: Sequence[str]) -> str:
        return " ".join(f"{system.weights[name]:.6g}" for name in columns)

    assert system.reordering
    factors = "input-factor=0 output-factor=0"
    return f"""\
[input-factors]
0

[mapping]
0 T 0

[distortion-limit]
{distortion_limit}

{_COLUMNS_COMMENT} {" ".join(system.phrases.columns)}
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
Distortion
PhraseDictionaryMemory name=TranslationModel0 num-features={len(system.phrases.columns)} \
path={system.phrases.path} {factors} table-limit=20
LexicalReordering name=LexicalReordering0 num-features=6 type=wbe-msd-bidirectional-fe-allff \
path={system.reordering.path} {factors}
KENLM name=LM0 factor=0 path={system.lm} order={order}

[weight]
UnknownWordPenalty0= 1
WordPenalty0= {-system.weights["words"]:.6g}
PhrasePenalty0= {listed(["phrases"])}
Distortion0= {listed(["distortion"])}
TranslationModel0= {listed(system.phrases.columns)}
LexicalReordering0= {listed(system.reordering.columns)}
LM0= {listed(["lm"])}
"""
