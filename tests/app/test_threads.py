"""Calls from several threads at once give what they give one after another."""

from concurrent.futures import ThreadPoolExecutor

import s2st
from synthesised import talk
from toy_corpus import toy_pairs

LINES = ["Where is the station?", "i paid twenty five dollars for it", "People are so stupid."]


def texts(segments):
    return [(segment.source, segment.text, segment.start) for segment in segments]


def test_the_api_and_one_chain_serve_several_threads(tmp_path_factory):
    english, spanish = toy_pairs(300)
    samples, chain = talk(), s2st.Chain("en", "es", recognizer="gmm")

    def trained():
        out = tmp_path_factory.mktemp("bundle")
        s2st.train_translator(english, spanish, source_language="en", target_language="es", out=out)
        return (out / "manifest.json").read_text()

    calls = [
        lambda: texts(chain.stream(samples, 16000)),
        lambda: texts(chain.stream(samples[::-1], 16000)),
        lambda: texts(chain.stream(LINES)),
        lambda: texts(s2st.translate(LINES, "en", "es", words={"station": "parada"})),
        lambda: texts(s2st.transcribe(samples, "en", rate=16000, recognizer="gmm")),
        lambda: s2st.speak("Buenos días.", "es").samples.tobytes(),
        lambda: s2st.speak("Good morning.", "en").samples.tobytes(),
        lambda: s2st.score(english[:50], english[1:51])["bleu"].score,
        lambda: s2st.train_language_model(english, language="en").predict("Tom"),
        trained,
    ]
    with ThreadPoolExecutor(6) as pool:
        at_once = list(pool.map(lambda call: call(), calls * 2))
    assert at_once == [call() for call in calls] * 2
