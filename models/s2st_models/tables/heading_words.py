"""The English and Spanish words that column headings consist of, case-folded and unaccented."""

from enum import Enum, auto


class WordClass(Enum):
    TERM = auto()
    NAME = auto()
    TEXT = auto()
    SOURCE = auto()
    TARGET = auto()
    TRANSLATION = auto()
    SOUNDS = auto()
    LANGUAGE = auto()
    FILLER = auto()  # changes nothing: "English version"
    METADATA = auto()  # marks a column that holds no term or sentence: "es_notes"
    UNSPECIFIC = auto()  # marks a column that may hold either side: "Output", "Column 2"


_WORDS = {
    WordClass.TERM: {
        "en": "term terms word words phrase phrases",
        "es": "termino terminos palabra palabras frase frases",
    },
    WordClass.NAME: {"en": "name names", "es": "nombre nombres"},
    WordClass.TEXT: {
        "en": "text texts sentence sentences segment segments",
        "es": "texto textos oracion oraciones segmento",
    },
    WordClass.SOURCE: {"en": "source src original", "es": "origen original"},
    WordClass.TARGET: {"en": "target tgt trg", "es": "destino"},
    WordClass.TRANSLATION: {
        "en": "translation translations translated equivalent",
        "es": "traduccion traducciones traducido equivalente",
    },
    WordClass.SOUNDS: {
        "en": "sounds sound pronunciation phones respelling",
        "es": "pronunciacion suena",
    },
    WordClass.LANGUAGE: {"en": "language lang locale", "es": "idioma lengua"},
    WordClass.FILLER: {"en": "version like of in the s", "es": "version de la del en como al"},
    WordClass.UNSPECIFIC: {
        "en": """after answer back before col column concept content entry expression from front
            gloss headword input keyword lemma meaning message msgid msgstr output question
            reference rendering string to value vocabulary wording""",
        "es": """columna concepto contenido entrada expresion pregunta referencia respuesta salida
            significado valor vocabulario""",
    },
    WordClass.METADATA: {
        "en": """abbreviation acronym added address approved area author brand by category
            client code comment comments company context corpus count country created customer
            dataset date definition definitions department dept description details doc doctor
            document domain dosage dose drug email employee example examples explanation ext
            extension field file first frequency full gender grade group id ids index item job key
            label last length license line link location medication modified no note notes
            num number origin owner page part patient person phone pos position priority product
            project provenance quality ref region remark remarks reviewed
            reviewer role room row score section sku speaker specialty speech staff status student
            subject surname synonym synonyms tag tags teacher team title topic translator type unit
            updated url usage ward""",
        "es": """ambito apellido apellidos area autor cargo categoria clave cliente codigo
            comentario comentarios contexto correo definicion departamento descripcion doctor dosis
            ejemplo email empresa especialidad estado explicacion extension fecha fuente id link
            medicamento no nota notas num numero observaciones paciente pagina producto
            puesto ref region seccion sinonimos status telefono
            tema tipo titulo url""",
    },
}

# Ordinary translations of heading words. Beside one of these, a heading word is an entry.
EVERYDAY_TRANSLATIONS = frozenset(
    """at blanco condena denominacion destination destiny diana end expresion font fuente in is
    manantial mensaje meta noun objetivo on origin periodo plazo prayer semestre sentencia sonido
    sonidos trimestre vocablo""".split()
)
# Language codes that are also words or acronyms: `he,el` and `IT,TI` are entries.
WORDLIKE_CODES = frozenset(
    """am an as be cat chi da de el eu fin he hi hr ia it la lo mi mr ms my ni or os pan por ru se
    si sin so spa su te ti to uk yo""".split()
)


def _index_words() -> dict[str, tuple[WordClass, frozenset[str]]]:
    index: dict[str, tuple[WordClass, frozenset[str]]] = {}
    for word_class, words_by_language in _WORDS.items():
        for language, words in words_by_language.items():
            for word in words.split():
                _, languages = index.get(word, (word_class, frozenset[str]()))
                index[word] = word_class, languages | {language}
    return index


NON_CONTENT_CLASSES = frozenset([WordClass.METADATA, WordClass.UNSPECIFIC])
HEADING_WORDS = _index_words()  # each word's class, and the languages that have the word
