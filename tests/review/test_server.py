"""Whom `rgbdseg review` answers, and how it begins."""

import socket
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from review.browsing import served

RELEASED = Path(__file__).parents[1] / "released"
SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport="
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


@pytest.fixture(scope="module")
def address():
    pytest.importorskip("nicegui")
    with served(RELEASED / "batch/1", "--frames", RELEASED / "recording") as server:
        yield urlsplit(server.address)


def ask(address, path, headers=()):
    connection = HTTPConnection(address.netloc)
    try:
        connection.request("GET", path, headers=dict(headers))
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def test_the_frame_that_was_named_is_served_on_loopback(address):
    assert address.hostname == "127.0.0.1"
    assert ask(address, "/")[0] == 200
    status, photo = ask(address, "/photo/1")
    assert (status, photo[:2]) == (200, b"\xff\xd8")


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [("/", {}, 200), (f"{SOCKET}polling", {}, 200), (f"{SOCKET}websocket", UPGRADE, 101)],
)
def test_other_sites_are_refused(address, path, headers, status):
    for own in (address.netloc, "localhost:8000"):
        assert ask(address, path, {**headers, "Host": own, "Origin": f"http://{own}"})[0] == status
    for foreign in (
        {"Host": f"site.example:{address.port}"},
        {"Host": "localhost.site.example", "Origin": "http://localhost.site.example"},
        {"Origin": "http://site.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert ask(address, path, {**headers, **foreign})[0] == 403


@pytest.mark.parametrize(
    "path",
    [
        "/batch.json",
        "/1/labels.png",
        "/../settings.json",
        "/photo/..%2F..%2Fsettings.json",
        "/photo/-1",
        "/docs",
    ],
)
def test_no_file_is_served_by_its_name(address, path):
    assert ask(address, path)[0] == 404


def test_a_port_in_use_is_named(command):
    pytest.importorskip("nicegui")
    with socket.create_server(("127.0.0.1", 0)) as other:
        status, _, error = command("review", RELEASED / "result_leaves", "--port", other.getsockname()[1])
    assert (status, "cannot be used" in error) == (1, True)


def test_what_is_missing_is_named(command, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "nicegui", None)
    for folder, cure in (
        (tmp_path, "holds no result"),
        (RELEASED / "batch", "--frames"),
        (RELEASED / "result_leaves", "[review]"),
    ):
        status, _, error = command("review", folder)
        assert (status, cure in error) == (1, True)
