"""From what is recognised to segments: the sentence in hand, and what has been shown of it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from s2st.chain.chain import Chain
from s2st.chain.segments import Segment
from s2st.chain.sentences import Result, Sentences
from s2st.live.following import Draft, Event, Pause
from s2st_asr.recognizer import Utterance
from s2st_models.languages import language_of


class Conversation:
    """`chains` are by the language that is heard."""

    def __init__(self, chains: dict[str, Chain]) -> None:
        self._chains = chains
        self._chain = next(iter(chains.values()))
        self._sentences = Sentences(lambda: self._chain.scribe, verbatim=False)
        self._draft: list[str] = []
        self._shown = "", ""

    def take(self, event: Event, hurried: bool) -> Iterator[Segment]:
        if isinstance(event, Draft):
            yield from self._partial(event.utterances)
            return
        if isinstance(event, Pause):
            if event.is_long or not self._is_unfinished():
                yield from self._finals(self._sentences.flush(), hurried)
        else:
            chain = self._chains.get(event.language or "", self._chain)
            if event.words and chain is not self._chain:
                yield from self._finals(self._sentences.flush(), hurried)
                self._chain = chain
            yield from self._finals(self._sentences.add(event), hurried)
        self._draft = []
        yield from self._partial([])

    def _finals(self, sentences: list[Result], hurried: bool) -> Iterator[Segment]:
        if sentences:
            self._shown = "", ""
            yield from self._chain.spoken(sentences, hurried)

    def _is_unfinished(self) -> bool:
        language = language_of(self._chain.source_language)
        return any(
            word.text.endswith((",", "...", "-"))
            or word.text.lower().rstrip(".") in language.dangling | language.fillers
            for word in self._sentences.waiting[-1:]
        )

    def _partial(self, draft: list[Utterance]) -> Iterator[Segment]:
        """Words have settled once two drafts in a row agree on them."""
        held, new = self._sentences.waiting, [word for part in draft for word in part.words]
        texts = [word.text for word in new]
        agreed = len(list(takewhile(bool, map(str.__eq__, texts, self._draft))))
        self._draft = texts
        source, settled = (" ".join(w.text for w in held + some) for some in (new, new[:agreed]))
        if (source, settled) != self._shown:
            self._shown, words = (source, settled), tuple(held + new)
            language = (draft and draft[-1].language) or self._chain.source_language
            segment = Segment(source, words=words, language=language, final=False, settled=settled)
            yield replace(segment, start=words[0].start, end=words[-1].end) if words else segment
