"""Numbers in English and Spanish: found in speech, carried through translation, said again."""
