import os
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqfer.support.errors import SeqferError
from seqfer.support.server import LocalServer, Response

ROUTES = {
    "GET double": lambda request: Response.of_json(2 * int(request.query["n"])),
    "POST echo": lambda request: Response(request.body, "text/plain"),
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "page"
    folder.mkdir()
    (folder / "index.html").write_text("the face")
    (folder / "page.js").write_text("the script")
    (folder.parent / "outside.html").write_text("private")
    return folder


@pytest.fixture(scope="module")
def server(page):
    with LocalServer(page, ROUTES) as running:
        yield running


def ask(server, name="", headers=None, body=None):
    """A name that starts with a slash goes without the token."""
    connection = HTTPConnection("127.0.0.1", server.port)
    path = name if name.startswith("/") else urlsplit(server.url).path + name
    connection.request("GET" if body is None else "POST", path, body, headers or {})
    with connection.getresponse() as response:
        return response.status, response.read(), response.headers


def test_serves_the_page_and_its_routes(server):
    assert ask(server)[:2] == (200, b"the face")
    assert ask(server, "page.js")[2]["Content-Type"].startswith("text/javascript")
    assert ask(server, "double?n=21")[:2] == (200, b"42")
    own = {"Host": f"localhost:{server.port}", "Origin": f"http://localhost:{server.port}"}
    assert ask(server, "echo", own | {"Sec-Fetch-Site": "same-origin"}, b"hello")[:2] == (200, b"hello")


def test_listens_on_loopback_with_a_token_of_its_own(server, page):
    with LocalServer(page, {}) as other:
        assert other._listener.socket.getsockname()[0] == "127.0.0.1"
        assert ask(other, urlsplit(server.url).path)[0] == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "other.example:PORT"},
        {"Host": "127.0.0.1.other.example:PORT"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_refuses_other_sites_even_with_the_token(server, headers):
    headers = {name: value.replace("PORT", str(server.port)) for name, value in headers.items()}
    assert [ask(server, name, headers)[0] for name in ("", "double?n=1")] == [403, 403]
    assert ask(server, "echo", headers, b"")[0] == 403


@given(st.text(max_size=20))
def test_shows_nothing_without_the_token(server, guess):
    status, body, _ = ask(server, f"/{quote(guess)}")
    assert status == 403
    assert urlsplit(server.url).path.strip("/").encode() not in body


@pytest.mark.parametrize("name", ["../outside.html", "%2e%2e/outside.html", "..%2foutside.html", "echo", "nothing"])
def test_serves_nothing_else(server, name):
    assert ask(server, name)[0] == 404


def test_refuses_a_wrong_request_and_goes_on(server):
    assert ask(server, "double?n=many")[0] == 400
    assert ask(server, "echo", {"Content-Length": str(2**40)}, b"")[0] == 413
    assert ask(server, "echo", {"Content-Length": "-1"}, b"")[0] == 413
    assert ask(server)[0] == 200


def test_answers_cannot_be_cached_or_framed(server):
    headers = ask(server)[2]
    assert headers["Cache-Control"] == "no-store"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in headers


def test_a_taken_port_is_named(server, page):
    with pytest.raises(SeqferError, match=f"port {server.port} cannot be used"):
        LocalServer(page, {}, server.port)


def test_the_browser_is_started_without_the_token_on_its_command_line(page, monkeypatch):
    commands = []
    monkeypatch.setattr("subprocess.Popen", lambda command, **_: commands.append(command))
    with LocalServer(page, {}) as server:
        server.open_in_browser()
        link = server.private_link()
        assert os.name == "nt" or link.parent.stat().st_mode & 0o077 == 0
    assert commands[0][-1].startswith("file:")
    assert urlsplit(server.url).path.strip("/") not in " ".join(commands[0])
    assert not link.exists()
