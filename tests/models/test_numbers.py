import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from text_to_num import text2num

from number_sentences import generate
from s2st_models.numbers.carrying import carry_numbers
from s2st_models.numbers.finding import find_numbers
from s2st_models.numbers.saying import say_numbers
from s2st_models.text.tokens import detokenize, is_word, tokenize

OTHER = {"en": "es", "es": "en"}


def cases(table):
    """Rows of `language | given | expected`; with no third cell, nothing should change."""
    rows = [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]
    return [(language, texts[0], texts[-1]) for language, *texts in rows]


def written(spoken, language):
    words = spoken.split()
    for start, stop, text in reversed(find_numbers(words, language)):
        words[start:stop] = [text]
    return " ".join(words)


def carried(text, language):
    tokens = tokenize(text, language)
    for start, stop, target, _ in reversed(carry_numbers(tokens, language, OTHER[language])):
        tokens[start:stop] = target
    return detokenize(tokens, OTHER[language])


FOUND = """
en | one thousand five hundred point two five | 1,500.25
en | Twenty @-@ Five people | 25 people
en | a hundred and one dogs | 101 dogs
en | twelve hundred men | 1,200 men
en | one million two hundred thousand and six | 1,200,006
en | two billion or two point five million | 2 billion or 2.5 million
en | two and a half billion | 2.5 billion
en | in nineteen ninety five and nineteen oh five | in 1995 and 1905
en | twenty twenty one | 2021
en | from seventeen eighteen to eighteen hundred | from 1718 to 1800
en | two thousand and five | 2005
en | the nineteen eighties | the 1980s
en | march twenty first nineteen ninety five | March 21, 1995
en | on may first | on May 1
en | in march twenty twenty | in march 2020
en | the twenty second of june | the 22nd of June
en | her one hundred and eleventh birthday | her 111th birthday
en | three thirty p m | 3:30 p.m.
en | at nine oh five | at 9:05
en | at ten am | at 10 a.m.
en | five dollars and twenty cents | $5.20
en | ten dollars and twenty euros | $10 and twenty euros
en | two million dollars | $2 million
en | between five and ten per cent | between 5 and 10%
en | call five five five oh one two three | call 5550123
en | the code is one two three | the code is 123
en | room two fifteen | room 215
en | version two point ten | version 2.10
en | one hundred and two hundred | one hundred and 200
en | between two thousand and five hundred people | between 2000 and 500 people
en | two thousand three thousand | 2000 3,000
en | fifteen twenty minutes | 15 twenty minutes
en | thirteen fourteen fifteen | 13 14 15
en | one of them came once
en | wait a second
en | a thirty second delay
en | you may first ask
en | at one point two men came
en | one two three go
en | oh oh oh
en | half a million and a hundred more
en | half past three
es | mil quinientos coma veinticinco | 1.500,25
es | tres coma cero cinco | 3,05
es | veintiún mil doscientas personas | 21.200 personas
es | treinta y un días | 31 días
es | dos mil quinientos millones de euros | 2.500 millones de euros
es | un millón y medio | 1,5 millones
es | dos billones | 2 billones
es | el veinte por ciento | el 20%
es | cien por cien | 100%
es | el tres de mayo de mil novecientos noventa y cinco | el 3 de mayo de 1995
es | a las tres y veinte | a las 3:20
es | a la una y cinco | a la 1:05
es | cinco dolares con veinte centavos | 5,20 dólares
es | la vigésima primera vez | la 21.ª vez
es | seis cero cero uno dos | 60012
es | en el dos mil un hombre vino | en el 2000 un hombre vino
es | tiene treinta y una casa
es | entre treinta y cuarenta
es | entre las tres y cinco
es | un segundo y una vez
es | mil gracias
es | el tanto por ciento
de | twenty five
"""


@pytest.mark.parametrize(("language", "spoken", "expected"), cases(FOUND))
def test_spoken_numbers_are_written_as_writers_do(language, spoken, expected):
    assert written(spoken, language) == expected


CARRIED = """
en | 1,500.25 and 1995 and 3.5% | 1.500,25 and 1995 and 3,5%
en | 2 billion, 2.5 billion, 3 trillion | 2.000 millones, 2.500 millones, 3 billones
en | 1 million or $3bn | 1 millón or $ 3.000 millones
en | 11 bn | 11.000 millones
en | 9 to 15 billion | 9.000 to 15.000 millones
en | several billion | several mil millones
en | $5.20 | 5,20 dólares
en | the 21st, March 3rd, the 19th century | the 21.º, March 3, the XIX century
en | 12/25/2020 | 25/12/2020
en | twenty-five or two million | veinticinco or dos millones
en | -3.5 or 1.5-2.5kg | -3,5 or 1,5-2,5kg
en | 01/02/2020 2020-12-25 3:30 007 555-1234
en | Python 3.11, section 2.1, 1.2.3 and 192.168.100.201
en | one second
es | 1.500,25 y 15 000 | 1,500.25 y 15,000
es | 2.500 millones, 2 mil millones, un billón | 2.5 billion, 2 billion, one trillion
es | mil millones | one billion
es | entre 500 y 2.000 millones | entre 500 million y 2 billion
es | 74 mil y 6 mil 74 | 74,000 y 6,074
es | 60.38 y 1,500 | 60.38 y 1,500
es | el 3.er piso del siglo XXI | el 3rd piso del siglo 21st
es | treinta y cinco | thirty-five
es | a las dos y media | a las 2:30
es | una vez en el cuarto
"""


@pytest.mark.parametrize(("language", "text", "expected"), cases(CARRIED))
def test_numbers_take_the_other_languages_conventions(language, text, expected):
    assert carried(text, language) == expected


@pytest.mark.parametrize("target", ["es", "ja"])
@pytest.mark.parametrize(
    "token", ["https://a.org/b?c=1,5", "ann@example.org", "{name}", "%s", "%(n)d", "B2B", "v1.2"]
)
def test_addresses_and_placeholders_are_demanded_unchanged(token, target):
    assert carry_numbers(["see", token, "."], "en", target) == [(1, 2, (token,), frozenset())]


def test_other_language_pairs_keep_digits():
    assert carry_numbers(["two", "1,500.25"], "en", "de") == [(1, 2, ("1,500.25",), frozenset())]


@pytest.mark.parametrize(
    ("language", "text", "right", "wrong"),
    [
        ("en", "2 cats", "dos", "tres"),
        ("es", "dos veces", "twice", "once"),
        ("en", "9 p.m.", "21:00", "9:30"),
        ("en", "9 pm", "21:00", "9:30"),
        ("es", "los años 80", "eighties", "nineties"),
        ("es", "en 1750", "1750", "1750s"),
        ("es", "en 1720", "1720", "1,720"),
        ("en", "15th floor", "decimoquinto", "xv"),
    ],
)
def test_other_right_renderings_are_allowed(language, text, right, wrong):
    also = carry_numbers(tokenize(text, language), language, OTHER[language])[0].also
    assert right in also
    assert wrong not in also


SAID = """
en | 1,500.25 | one thousand five hundred point two five
en | March 21, 1995. | March twenty-first, nineteen ninety-five.
en | 12/25/2020 | December twenty-fifth, twenty twenty
en | at 3:05 p.m. or 5:00 | at three oh five p.m. or five o'clock
en | $1.01, $0.50 | one dollar and one cent, fifty cents
en | $2.5 billion | two point five billion dollars
en | (-3%) | (minus three percent)
en | the 22nd in the 1980s | the twenty-second in the nineteen eighties
en | 10-15 or 007 | ten to fifteen or zero zero seven
en | version 2.10 | version two point ten
en | R2D2 at http://a.org/12 or 12@a.org
es | 1.500,25 | mil quinientos coma veinticinco
es | 21 personas, 21 días, 21. | veintiuna personas, veintiún días, veintiuno.
es | 200 casas y 200 problemas | doscientas casas y doscientos problemas
es | 31.000 y 21 millones | treinta y un mil y veintiún millones
es | 200.200.000 mujeres | doscientos millones doscientas mil mujeres
es | el 1 de mayo a la 1:05 | el uno de mayo a la una y cinco
es | 5,20 € | cinco euros con veinte céntimos
es | $2 millones | dos millones de dólares
es | el 3.er piso, la 40.ª vez | el tercer piso, la cuadragésima vez
es | el 20 % del siglo XXI | el veinte por ciento del siglo veintiuno
de | 21 Tage
"""


@pytest.mark.parametrize(("language", "text", "expected"), cases(SAID))
def test_written_numbers_are_said(language, text, expected):
    assert say_numbers(text, language) == expected


@pytest.mark.parametrize("language", OTHER)
def test_another_parser_hears_the_value_that_was_said(language):
    rng = random.Random(0)
    for value in (rng.randrange(10 ** rng.randint(1, 9)) for _ in range(300)):
        digits = f"{value:,}".replace(",", "," if language == "en" else ".")
        said = say_numbers(digits, language).replace("veintiún", "veintiuno")  # text2num lacks it
        assert text2num(said, language) == value


@pytest.mark.parametrize("language", OTHER)
def test_generated_sentences_keep_their_values_in_both_conventions(language):
    for sentence in generate(language, 1000, seed=2):
        text = written(sentence.spoken, language)
        assert sentence.values_are_in(text, language), text
        if " cuarto " not in text:  # also a room or a quarter, so left to the translator
            assert sentence.values_are_in(carried(text, language), OTHER[language]), text
        changed = re.sub(r"\d+", lambda digits: f"{digits[0]}1", text)
        assert changed == text or not sentence.values_are_in(changed, language)


PIECES = (
    "a and oh zero one two twenty second hundred thousand million billion point of may the p m at "
    "dollars percent un una dos treinta y ciento mil millones coma por las de mayo medio siglo X "
    "@-@ $ % 0 1 15 000 1.5 1,500 3:30 p.m. 21st 0.º 1990s 1/2/2020 ² ٣ 99999999999999999999"
)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), ""]), max_size=9), st.sampled_from(list(OTHER)))
def test_any_words_give_ordered_spans(tokens, language):
    for spans in find_numbers(tokens, language), carry_numbers(tokens, language, OTHER[language]):
        edges = [0, *(edge for span in spans for edge in span[:2]), len(tokens)]
        assert edges == sorted(edges)
        assert all(span[0] < span[1] and all(span[2]) for span in spans)
    text = " ".join(tokens)
    assert say_numbers(text, language).count("@-@") == text.count("@-@")


@pytest.mark.parametrize("language", OTHER)
def test_everyday_text_is_left_alone(corpora, language):
    lines = (corpora / "tatoeba" / f"dev.{language}").read_text(encoding="utf-8").splitlines()
    spoken = [list(filter(is_word, tokenize(line.lower(), language))) for line in lines]
    assert sum(bool(find_numbers(words, language)) for words in spoken) < 0.005 * len(lines)
