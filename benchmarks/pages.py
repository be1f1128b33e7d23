"""The caption page and the report in Chromium: how long they take to show what they are given."""

import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import s2st
from browser import chromium
from s2st.live.server import CaptionServer
from s2st_mt.translation import Translation
from text_sets import arguments, print_table, read_set, write_lines

SHOWN = """
const [count, done] = arguments;
const look = () => document.querySelector("#sentences").lastChild?.textContent.endsWith(count)
  ? requestAnimationFrame(done) : setTimeout(look);
look();
"""


def milliseconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def captions(browser, pairs):
    """For a latecomer's page to show all so far, and then each new sentence."""
    with closing(CaptionServer("127.0.0.1", 0, ("en", "es"))) as server:

        def send(number):
            source, text = pairs[number % len(pairs)]
            translation = Translation(f"{text} #{number}", source, 0)
            server.show(s2st.Segment(source, translation, 0, 1, language="en"))

        def wait(number, start, argument):
            start(argument)
            browser.execute_async_script(SHOWN, f"#{number}")

        for number in range(last := len(pairs)):
            send(number)
        opening = milliseconds(wait, last - 1, browser.get, server.url)
        return opening, median(milliseconds(wait, n, send, n) for n in range(last, last + 30))


def report(browser, pairs):
    with tempfile.TemporaryDirectory() as folder:
        rows = ["text\ttranslation", *map("\t".join, pairs)]
        s2st.evaluate(write_lines(Path(folder, "test.tsv"), rows), "en", "es", out=folder)
        return milliseconds(browser.get, Path(folder, "report.html").as_uri())


def main(corpora):
    pairs = list(
        zip(*(read_set(corpora, "news", "test", side) for side in ("en", "es")), strict=True)
    )
    with chromium() as browser:
        captions(browser, pairs[:10])  # starts the browser's processes
        times = {
            n: (*captions(browser, pairs[:n]), report(browser, pairs[:n])) for n in (200, 2000)
        }
    header = [
        "Sentences",
        "Opening the captions, ms",
        "Each new caption, ms",
        "Opening the report, ms",
    ]
    print_table(header, [[count, *map(round, own)] for count, own in times.items()])


if __name__ == "__main__":
    main(arguments(__doc__).parse_args().corpora)
