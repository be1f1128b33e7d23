"""Word lists of near misses: terms that differ from a spoken word by one phone."""

import random
from collections import Counter, defaultdict

import jiwer
from rapidfuzz.distance import Levenshtein

from s2st_asr.pronunciation.english import dictionary_entries
from speech_sets import normalise

MIN_PHONE_COUNT = 4
MAX_LOWERCASE_COUNT = 5  # of a near miss in the text corpora: it is a name or a rare word


def generate_edit_keys(phones):
    """Yield keys that two pronunciations share if their edit distance is at most 1."""
    for index in range(len(phones) + 1):
        yield (*phones[:index], None, *phones[index:])
        if index < len(phones):
            yield (*phones[:index], None, *phones[index + 1 :])


def choose_near_misses(references, word_counts):
    """Return {spoken word: near miss}, shuffled, for the words of `references` that have one.

    The near miss is the closest spelling among the dictionary words at a distance of one phone
    that occur in no reference. Homophones are excluded, as no audio can tell them apart; AH and
    IH count as one phone, because the dictionary uses both for the reduced vowel.
    """
    pronunciations, words_by_key = defaultdict(set), defaultdict(set)
    spoken_words = {word for text in references for word in normalise(text)}
    for word, phones in dictionary_entries():
        pronunciations[word].add(tuple("AH" if phone == "IH" else phone for phone in phones))
    for word, variants in pronunciations.items():
        if word.isalpha() and word not in spoken_words and word_counts[word] <= MAX_LOWERCASE_COUNT:
            for key in (key for phones in variants for key in generate_edit_keys(phones)):
                words_by_key[key].add(word)
    pairs = []
    for word in sorted(filter(str.isalpha, spoken_words)):
        candidates = {
            candidate
            for phones in pronunciations[word]
            if len(phones) >= MIN_PHONE_COUNT
            for key in generate_edit_keys(phones)
            for candidate in words_by_key.get(key, ())
            if pronunciations[candidate].isdisjoint(pronunciations[word])
        }
        if candidates:
            pairs.append((word, min((Levenshtein.distance(word, c), c) for c in candidates)[1]))
    random.Random(0).shuffle(pairs)
    return dict(pairs)


def align_to_reference(reference, hypothesis):
    """Return, for each word of `reference`, the hypothesis words of its alignment chunk."""
    result = jiwer.process_words(*(" ".join(normalise(text)) for text in (reference, hypothesis)))
    words, aligned_words = result.hypotheses[0], []
    for chunk in result.alignments[0]:
        chunk_words = words[chunk.hyp_start_idx : chunk.hyp_end_idx]
        for offset in range(chunk.ref_end_idx - chunk.ref_start_idx):
            aligned_words.append([chunk_words[offset]] if chunk.type == "equal" else chunk_words)
    return aligned_words


def count_replacements(references, baselines, hypotheses, near_misses):
    """Count, by word of `near_misses`, its correct occurrences and those that a term replaced.

    `baselines` are the transcripts without the list, and `hypotheses` those with it.
    """
    correct_counts, replaced_counts, terms = Counter(), Counter(), set(near_misses.values())
    for reference, baseline, hypothesis in zip(references, baselines, hypotheses, strict=True):
        before, after = (align_to_reference(reference, text) for text in (baseline, hypothesis))
        for word, old_words, new_words in zip(normalise(reference), before, after, strict=True):
            if word in near_misses and old_words == [word]:
                correct_counts[word] += 1
                replaced_counts[word] += not terms.isdisjoint(new_words)
    return correct_counts, replaced_counts
