"""Tokens, sentences and case."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from s2st_models.errors import S2stError
from s2st_models.files import read_lines
from s2st_models.languages import check_language_code
from s2st_models.text.casing import Truecaser, capitalize
from s2st_models.text.folding import fold
from s2st_models.text.sentences import balance_marks, split_sentences
from s2st_models.text.tokens import detokenize, tokenize

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
noise = st.text("aAñI1 .,?!¿¡'\"()-—/@$%<>|\\\t\r\0", max_size=25)


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("en", "Hello, world!", "Hello , world !"),
        ("en", "I don't know Tom's dog.", "I don 't know Tom 's dog ."),
        ("en", 'He said, "no (really)."', "He said , “ no ( really ) . ”"),
        ("en", "Dr. Lee left the U.S. at 3:30.", "Dr. Lee left the U.S. at 3:30 ."),
        ("en", "It cost $1,200.50, or 5%.", "It cost $ 1,200.50 , or 5 % ."),
        ("en", "A well-known and/or old tale...", "A well @-@ known and @/@ or old tale ..."),
        ("en", "Mail a@b.org or see http://b.org/x-y.", "Mail a@b.org or see http://b.org/x-y ."),
        ("en", "<s> ||| <unk> %s {name}", "<s> ||| <unk> %s {name}"),
        ("es", "¿Qué pasa, Sra. Díaz? ¡Nada!", "¿ Qué pasa , Sra. Díaz ? ¡ Nada !"),
        ("es", "Hace -3,5 grados.", "Hace -3,5 grados ."),
    ],
)
def test_tokens_and_back(language, text, tokens):
    assert tokenize(text, language) == tokens.split()
    assert detokenize(tokens.split(), language) == text


def test_typography_and_composition_make_no_new_words():
    assert tokenize("«nin\u0303o» don’t\u00a0go…", "en") == tokenize('"niño" don\'t go...', "en")


def test_opening_marks_are_written_only_where_the_language_has_them():
    assert detokenize(["¿", "why", "?"], "en") == "why?"


@quick
@given(noise, st.sampled_from(["en", "es"]))
def test_any_line_keeps_its_letters_through_every_step(line, language):
    tokens = tokenize(line, language)
    assert all(token.split() == [token] for token in tokens)
    assert [token for sentence in split_sentences(tokens) for token in sentence] == tokens
    written = detokenize(Truecaser.train([tokens]).truecase(tokens), language)
    assert [c for c in written.lower() if c.isalnum()] == [c for c in line.lower() if c.isalnum()]


@pytest.mark.parametrize("corpus", ["tatoeba/dev.en", "tatoeba/dev.es", "news/dev.en"])
def test_real_text_nearly_always_comes_back_as_written(corpora, corpus):
    lines, language = read_lines(corpora / corpus)[:1000], corpus[-2:]
    same = sum(detokenize(tokenize(line, language), language) == line for line in lines)
    assert same > 0.9 * len(lines)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Smith paid 3.50.", "He left!", "Why?"],
        ['"Stop!" she said.', '"Why not?"', "Nobody knew."],
        ["Vino.", "¿Y qué?", "¡Nada!"],
    ],
)
def test_sentences(sentences):
    expected = [tokenize(sentence, "en") for sentence in sentences]
    assert split_sentences(tokenize(" ".join(sentences), "en")) == expected


@pytest.mark.parametrize(
    ("given_marks", "balanced"),
    [
        ("why ?", "¿ why ?"),
        ("Tom , ¿ vienes ?", "Tom , ¿ vienes ?"),
        ("¿ vienes .", "vienes ."),
        ("he said “ go ! ”", "he said “ ¡ go ! ”"),
        ("?", "?"),
    ],
)
def test_marks_are_balanced(given_marks, balanced):
    assert balance_marks(given_marks.split()) == balanced.split()


def test_truecasing_changes_only_a_capital_that_starts_a_sentence():
    lines = ["We saw the river with Tom.", "The end is the end.", "Then I left."]
    truecaser = Truecaser.train(tokenize(line, "en") for line in lines)
    tokens = tokenize('The Times. Tom came. "The end." I did. Zork too.', "en")
    assert " ".join(truecaser.truecase(tokens)) == (
        "the Times . Tom came . “ the end . ” I did . Zork too ."
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [("¿él?", "¿Él?"), ("eBay won", "eBay won"), ("b.org is up", "b.org is up"), ("", "")],
)
def test_capitalize(text, expected):
    assert capitalize(text) == expected


def test_folding():
    assert fold("ÁRBOL’s") == fold("arbol's") == "arbol's"


def test_language_codes():
    assert check_language_code("ES") == "es"
    with pytest.raises(S2stError, match="not a language code"):
        check_language_code("Spanish")
