"""Every reader of users' files, with a sound sample, and a use of what it has read."""

import json
import shutil
import tarfile
from functools import cache, partial
from pathlib import Path
from random import Random

import numpy as np

import s2st
from mutations import damaged_array, damaged_binary, damaged_bytes, damaged_json
from s2st.chain.subtitles import read_subtitles
from s2st.evaluation.manifest import read_manifest
from s2st_asr.catalogue import Request
from s2st_asr.recognizer import Speech
from s2st_asr.sphinx.dictionary import read_pronunciations
from s2st_asr.sphinx.importing import import_sphinx
from s2st_asr.stored import Stored
from s2st_models.bundles import Bundle, load_bundle, write_bundle
from s2st_mt.alignment.links import read_gold
from s2st_mt.corpus.reading import read_parallel
from s2st_mt.moses.importing import import_moses
from s2st_mt.training.dictionary import read_dictionary
from s2st_mt.translator import Translator

STORED = Path(__file__).with_name("stored")
SPHINX = Path("/usr/share/pocketsphinx/test/data")  # Debian's pocketsphinx-testdata
SENTENCE = "Tom sees a red house, who paints the zzz?"
ARPA = """\\data\\\nngram 1=5\nngram 2=3\n\n\\1-grams:\n-99\t<s>\t-0.3\n-0.7\t</s>\n-1\t<unk>
-0.5\tve\t-0.2\n-0.6\tcasa\t-0.1\n\n\\2-grams:\n-0.2\t<s> ve\n-0.3\tve casa\n-0.1\tcasa </s>
\n\\end\\\n"""
MOSES = {
    "moses.ini": """[feature]\nWordPenalty\nDistortion\nKENLM name=LM0 path=lm.arpa order=2
PhraseDictionaryMemory name=T0 num-features=4 path=table
LexicalReordering name=R0 num-features=6 type=wbe-msd-bidirectional-fe-allff path=reordering
[weight]\nWordPenalty0= -1\nDistortion0= 0.3\nLM0= 0.5\nT0= 0.2 0.2 0.2 0.2\nR0= 1 1 1 1 1 1\n""",
    "table": "a red ||| una ||| 0.5 0.4 0.3 0.2 ||| 0-0\nhouse ||| &apos; ||| 1 1 1 1\n",
    "reordering": "a red ||| una ||| 0.5 0.2 0.3 0.5 0.2 0.3\n",
    "lm.arpa": ARPA,
}
SAMPLES = {
    "a.arpa": ARPA,
    "a.slf": """VERSION=1.0\nlmscale=2 base=10 wdpenalty=-1\nN=3 L=3\nI=0 t=0\nI=1 t=0.5\nI=2 t=1
J=0 S=0 E=1 W=Tom a=-3 l=-1\nJ=1 S=1 E=2 W=sees a=-2.5 l=-2\nJ=2 S=0 E=2 W=house a=-9 l=-1\n""",
    "a.plf": "((('Tom', 0.6, 1), ('house', 0.4, 2),), (('sees', 1.0, 1),),)\n((('a', 1, 1),),)\n",
    "a.nbest": "0 ||| Tom sees ||| lm= -1 ||| -1.5\n0 ||| a house ||| lm= -2 ||| -3\n1 ||| red\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,500\n<i>Tom sees</i>\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\nit\n",
    "a.vtt": "WEBVTT\n\nNOTE x\n\n00:01.000 --> 00:02.500 line:0\n<v Tom>a red &amp; house\n",
    "words.csv": 'source,target,sounds\nred house,"casa, roja",\nTom,,T AA M\n',
    "dictionary.csv": 'English;Spanish\n"cat (n.)";"gato; minino"\ndog;perro\n',
    "a.dict": ";;; note\nHELLO  HH AH0 L OW1\nHELLO(2) HH EH L OW\nworld 0.5 W ER L D\n",
    "manifest.tsv": 'id\ttext\tlattice\ttranslation\n1\t"Tom"\ta.plf\tTom\n2\ta\ta.plf\tuna\n',
    "a.tmx": """<?xml version="1.0"?><tmx><body><tu><tuv xml:lang="en"><seg>a <ph>x</ph></seg></tuv>
<tuv xml:lang="es"><seg>una &amp;</seg></tuv></tu></body></tmx>""",
    "a.po": 'msgid ""\nmsgstr "Language: es\\n"\n\n#, c-format\nmsgid "a"\nmsgid_plural "b"\n'
    'msgstr[0] "una"\nmsgstr[1] "unas"\n',
    "a.links": "0-0 1?2 2p1\n0-1\n",
    **MOSES,
}


@cache
def _chain(folder):
    return s2st.Chain("en", "es", translator=folder / "translator", jobs=1)


def _translate_file(path):
    list(_chain(path.parent).stream(path))


def _import_moses(path):
    Translator(import_moses(path.with_name("moses.ini"), "en", "es")).translate([SENTENCE])


def _query(path):
    model = s2st.LanguageModel.load(path)
    return model.perplexity(["ve casa x"]), model.predict("ve")


def _translate_with(folder):
    s2st.describe_model(folder)
    options = s2st.Options(nbest=3, details=True)
    Translator.load(folder).translate([SENTENCE, "who sees a house", "いぬがすき"], options)


def _hear(recognizer):
    samples = np.random.default_rng(0).normal(0, 0.1, 6000) * np.sin(np.arange(6000) / 500) ** 4
    list(recognizer.recognize([Speech(samples.astype(np.float32))]))


def _recognize_with(folder):
    _hear(Stored.load(folder).recognizer(Request("en", 1, 1, None)))


def _import_sphinx(folder):
    _hear(import_sphinx(folder, *folder.glob("*.dic"), *folder.glob("*.lm.bin"), "en"))


USES = {
    "a.arpa": _query,
    **dict.fromkeys(["a.slf", "a.plf", "a.nbest"], _translate_file),
    **dict.fromkeys(["a.srt", "a.vtt"], read_subtitles),
    "words.csv": lambda path: s2st.translate(
        [SENTENCE], "en", "es", translator=path.with_name("translator"), words=path, jobs=1
    ),
    "dictionary.csv": partial(read_dictionary, languages=("en", "es")),
    "a.dict": partial(read_pronunciations, language="en"),
    "manifest.tsv": read_manifest,
    **dict.fromkeys(["a.tmx", "a.po"], lambda path: read_parallel([path], "en", "es")),
    "a.links": read_gold,
    **dict.fromkeys(["moses.ini", "table", "reordering"], _import_moses),
    "weights.json": lambda path: s2st.combine(["a b"], ["a c"], ["c"], language="en", weights=path),
    "lm": _query,
    **dict.fromkeys(["translator", "rules", "adapted-rescored", "ja-en"], _translate_with),
    **dict.fromkeys(["digits", "commands"], _recognize_with),
    **dict.fromkeys(["sphinx-text", "sphinx-binary"] * SPHINX.is_dir(), _import_sphinx),
}


def write_samples(folder):
    for name, text in SAMPLES.items():
        (folder / name).write_text(text, "utf-8")
    for name in "bundles-1", "more-bundles-1":
        with tarfile.open(STORED / f"{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    for name, model, words in [
        ("sphinx-text", "an4_ci_cont", "turtle"),
        ("sphinx-binary", "tidigits/hmm", "tidigits/lm/tidigits"),
    ] * SPHINX.is_dir():
        shutil.copytree(SPHINX / model, folder / name)
        for file in f"{words}.dic", "turtle.lm.bin":
            shutil.copy(SPHINX / file, folder / name)


def _forge(sound, folder, random):
    """With checksums that match, as a damaged bundle's would not."""
    bundle = load_bundle(sound, json.loads((sound / "manifest.json").read_bytes())["kind"])
    manifest, arrays = bundle.manifest, dict(bundle.arrays)
    if random.random() < 0.25:
        key = random.choice(list(manifest))
        manifest[key] = damaged_json(manifest[key], random)
    else:
        name = random.choice(list(arrays))
        arrays[name] = damaged_array(arrays[name], random)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    write_bundle(folder, Bundle(manifest, arrays))
    return folder


def is_read(folder, name, seed):
    """Whether a damaged copy gives a result. Any failure but one clear line is raised."""
    path, random = folder / name, Random(f"{name} {seed}")
    if (path / "manifest.json").is_file():
        path, file, sound = _forge(path, folder / "forged", random), None, None
    else:
        file = random.choice(sorted(path.iterdir())) if path.is_dir() else path
        sound = file.read_bytes()
        file.write_bytes((damaged_binary if b"\0" in sound else damaged_bytes)(sound, random))
    try:
        USES[name](path)
    except s2st.S2stError as error:
        for line in str(error).split("\nerror: "):
            assert len(line.splitlines()) == 1
            assert len(line) < 2000
        return False
    finally:
        if file:
            file.write_bytes(sound)
    return True
