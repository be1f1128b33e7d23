"""The caption server, on loopback, and its page in Chromium."""

import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest

from s2st import S2stError, Segment
from s2st.live.server import CaptionServer
from s2st_mt.translation import Translation
from sound_server import until


@pytest.fixture
def server():
    with closing(CaptionServer("127.0.0.1", 0, ("en", "es"))) as running:
        yield running


def final(source, text):
    return Segment(source, Translation(text, source, 0), 0, 1, language="en")


def get(server, path, **headers):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=20)
    connection.request("GET", path, headers=headers)
    return connection.getresponse()


@pytest.mark.parametrize("path", ["/", "/events"])
def test_foreign_hosts_and_origins_are_refused(server, path):
    own = f"localhost:{server.port}"
    assert get(server, path, Host=own, Origin=f"http://{own}").status == 200
    for host in f"captions.example:{server.port}", f"localhost.example:{server.port}", "localhost":
        assert get(server, path, Host=host, Origin=f"http://{host}").status == 403
    for origin in "http://captions.example", "null", "http://127.0.0.1:1":
        assert get(server, path, Origin=origin).status == 403


def test_a_stalled_page_holds_up_no_other(server):
    with socket.create_connection(("127.0.0.1", server.port)) as stalled:
        stalled.sendall(f"GET /events HTTP/1.1\r\nHost: localhost:{server.port}\r\n\r\n".encode())
        page = get(server, "/events")
        for number in range(200):  # 20 MB, which is more than the system's buffers take
            server.show(final("x" * 100_000, f"number {number}"))
            assert any(f"number {number}".encode() in line for line in page)


def test_a_port_in_use_gets_its_remedy(server):
    with pytest.raises(S2stError, match="already in use; give another with --serve PORT"):
        CaptionServer("127.0.0.1", server.port, ("en", "es"))


def test_the_page_shows_history_keeps_text_as_text_and_reconnects(browser):
    def shown(selector):
        return [one.text for one in browser.find_elements("css selector", selector) if one.text]

    markup = "<img src=x onerror=\"document.title='run'\"> &amp; </script>"
    with closing(CaptionServer("127.0.0.1", 0, ("en", "es"))) as server:
        server.show(final("Good morning.", "Buenos días."))
        browser.get(server.url)
        server.show(final(markup, markup))
        server.show(Segment("We need more", language="en", final=False, settled="We need"))
        until(lambda: shown("#partial") == ["We need more"], 10, "the partial")
        assert shown(".translation") == ["Buenos días.", markup]
        assert (shown(".tentative"), browser.title) == (["more"], "Live captions")
        browser.execute_script("connect()")  # as after a break in the network
        server.show(final("Two.", "Dos."))
        until(lambda: "Dos." in shown(".translation"), 10, "the next sentence")
    until(lambda: shown("#state") == ["Reconnecting…"], 10, "the loss")
    with closing(CaptionServer("127.0.0.1", server.port, ("en", "es"))) as again:
        again.show(final("Again.", "Otra vez."))
        until(lambda: "Otra vez." in shown(".translation"), 10, "the new server")
        assert shown(".translation") == ["Buenos días.", markup, "Dos.", "Otra vez."]
    browser.find_element("css selector", "option[value=en]").click()
    assert shown("article p") == ["Good morning.", markup, "Two.", "Again."]
