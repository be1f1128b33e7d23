"""A small generated English-Spanish corpus whose right translations are known."""

import random

SUBJECTS = {"Mary": "María", "Tom": "Tom", "the teacher": "el profesor", "the doctor": "el médico"}
VERBS = {"sees": "ve", "buys": "compra", "paints": "pinta", "sells": "vende", "needs": "necesita"}
NOUNS = {
    "house": "casa",
    "table": "mesa",
    "window": "ventana",
    "guitar": "guitarra",
    "bicycle": "bicicleta",
    "lamp": "lámpara",
    "shirt": "camisa",
    "door": "puerta",
}
ADJECTIVES = {
    "red": "roja",
    "white": "blanca",
    "new": "nueva",
    "small": "pequeña",
    "cheap": "barata",
}
ENDINGS = {"": "", " today": " hoy", " here": " aquí", " again": " nuevamente"}


def toy_pairs(count, seed=0):
    """Statements, some with a comma, and questions. No red house occurs, though both words do."""
    chance, english, spanish = random.Random(seed), [], []
    while len(english) < count:
        subject, verb, noun, adjective, ending = (
            chance.choice(list(words.items()))
            for words in (SUBJECTS, VERBS, NOUNS, ADJECTIVES, ENDINGS)
        )
        if (adjective[0], noun[0]) == ("red", "house"):
            continue
        kind = chance.choice(["statement", "statement", "answer", "question"])
        thing = f"a {adjective[0]} {noun[0]}", f"una {noun[1]} {adjective[1]}"
        for side, lines in enumerate([english, spanish]):
            rest = f"{verb[side]} {thing[side]}{ending[side]}"
            if kind == "question":
                lines.append(f"{['Who', '¿Quién'][side]} {rest}?")
            elif kind == "answer":
                lines.append(f"{['Yes', 'Sí'][side]}, {subject[side]} {rest}.")
            else:
                lines.append(f"{subject[side][0].upper()}{subject[side][1:]} {rest}.")
    return english, spanish
