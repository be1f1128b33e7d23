"""How often a rare word is replaced by a listed term that resembles it, in synthesised speech.

Both words of each model-written pair are spoken, and recognised with no list, with the spoken
words listed, and with only their partners listed. No pair was used to fit the thresholds.
"""

import argparse
from itertools import cycle

import soxr
from threadpoolctl import threadpool_limits

from s2st.voices import load_voice
from s2st_asr.catalogue import load_recognizer
from s2st_asr.recognizer import SAMPLE_RATE, Speech
from s2st_models.wordlist import as_word_list
from speech_sets import normalise

PAIRS = """
    hyperchloremia:hypochloremia hypoventilation:hyperventilation hyperreflexia:hyporeflexia
    hypoplasia:hyperplasia hyperuricemia:hypouricemia hypoalbuminemia:hyperalbuminemia
    microcephaly:macrocephaly intraosseous:interosseous bradykinesia:dyskinesia aphasia:aphagia
    myelitis:myositis nephritis:neuritis tracheotomy:tracheostomy gastrectomy:gastrostomy
    cystoscopy:cystostomy dysarthria:dysmetria amiloride:amlodipine buspirone:bupropion
    clomiphene:clomipramine daunorubicin:doxorubicin ephedrine:epinephrine quinine:quinidine
    methimazole:metolazone olanzapine:clozapine tizanidine:tiagabine sitagliptin:saxagliptin
    cefotaxime:cefuroxime oxycodone:oxymorphone Takahashi:Takanashi Adeyemi:Adebayo
    Wisniewski:Wasilewski Subramanian:Subramaniam Echeverria:Echevarne Karimov:Kasimov
    Papadakis:Papadimas Bergstrom:Borgstrand
"""
TEMPLATES = [
    "The notes mention {}, then {}, and finally {}.",
    "He asked about {}, about {} and about {} again.",
    "Please add {} to the chart, not {} or {}.",
]
WORDS_PER_SENTENCE = 3


def synthesize_sentences(voice, words):
    """Yield the indices of the `words` in each sentence, and its speech."""
    sentence_count = len(words) // WORDS_PER_SENTENCE
    for first_index, template in zip(range(sentence_count), cycle(TEMPLATES)):
        indices = range(first_index, len(words), sentence_count)
        audio = voice.speak(template.format(*(words[index] for index in indices)))
        yield indices, Speech(soxr.resample(audio.samples, audio.rate, SAMPLE_RATE))


def count_written_words(recognizer_name, sentences, terms, searched_words):
    """Count the `searched_words` in the transcripts of their sentences, with `terms` listed."""
    word_list = as_word_list(terms, "en") if terms else None
    recognizer = load_recognizer(recognizer_name, "en", words=word_list)
    utterances = recognizer.recognize(speech for _, speech in sentences)
    return sum(
        searched_words[index].lower() in normalise(utterance.text)
        for (indices, _), utterance in zip(sentences, utterances, strict=True)
        for index in indices
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recognizer", default="whisper")
    parser.add_argument("--voice", default="en_US-ljspeech-medium")
    options = parser.parse_args()

    voice = load_voice("en", options.voice)
    first_words, second_words = zip(*(pair.split(":") for pair in PAIRS.split()), strict=True)
    counts = {}
    for spoken, partners in (first_words, second_words), (second_words, first_words):
        sentences = list(synthesize_sentences(voice, spoken))
        for label, terms, searched_words in [
            ("Correct with no list", (), spoken),
            ("Correct when listed", spoken, spoken),
            ("Written as the partner with no list", (), partners),
            ("Written as the partner when only that is listed", partners, partners),
        ]:
            count = count_written_words(options.recognizer, sentences, list(terms), searched_words)
            counts[label] = counts.get(label, 0) + count
    print(f"| {options.recognizer} | Of {2 * len(first_words)} words |\n|---|---|")
    for label, count in counts.items():
        print(f"| {label} | {count} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
