"""Who is answered, what is refused unread, what is logged, and how the command starts and ends."""

import logging
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from elmolex.bridges.model import parse_in_turn
from elmolex.server import protocol
from elmolex.server.app import SHORT_BYTES, THREADS
from elmolex.server.listening import trusted_hosts
from tests.server.conftest import MAX_BYTES, STORED, Client, serving

START = "POST /process HTTP/1.1\r\nHost: localhost\r\n"


def unfinished(client, request):
    connection = socket.create_connection(("127.0.0.1", client.port), timeout=60)
    connection.sendall(request.encode())
    return connection


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("example.org", 400), ("localhost.example.org", 400)],
)
def test_the_host_header_is_checked(client, host, status):
    assert client.get("/models", headers={"Host": host}).status_code == status


def test_any_name_will_do_off_loopback():
    assert trusted_hosts("0.0.0.0", "0.0.0.0") == ["*"]


def test_only_the_origins_that_were_named_may_read_an_answer(client, models):
    def allowed(client, origin):
        headers = client.get("/models", headers={"Origin": origin}).headers
        return [headers[name] for name in headers if name.lower().startswith("access-control")]

    assert not allowed(client, "https://a.example")
    with serving(models, ["https://a.example"]) as other:
        assert allowed(other, "https://a.example") == ["https://a.example"]
        assert not allowed(other, "https://b.example")


def test_a_request_cannot_name_a_folder(client):
    response = client.get("/process", params={"data": "", "model": STORED / "paper-es_sample"})
    assert response.status_code == 400 and "unknown model" in response.text


@pytest.mark.parametrize(
    ("start", "status"),
    [
        (f"{START}Content-Length: {MAX_BYTES + 1}\r\n\r\n", b"413"),
        (f"{START}Transfer-Encoding: chunked\r\n\r\nfffff\r\n" + "a" * (MAX_BYTES + 1), b"413"),
        ("GET /process?data=" + "a" * 70_000, b"400"),
    ],
    ids=["declared", "chunked", "query"],
)
def test_a_long_request_is_refused_before_its_end(client, start, status):
    with unfinished(client, start) as connection:
        assert connection.recv(1000).split()[1] == status


def test_a_client_that_sends_all_before_it_reads_learns_the_limit(client):
    with closing(HTTPConnection("127.0.0.1", client.port, timeout=60)) as connection:
        connection.request("POST", "/process", bytes(20_000_000), {"Connection": "close"})
        response = connection.getresponse()
        assert response.status == 413 and b"100,000 bytes" in response.read()


@pytest.mark.parametrize(
    ("kind", "end", "cause"),
    [
        ("multipart/form-data; boundary=b", b"\r\n--b\r\n", "cut short"),
        ("multipart/form-data; boundary=b", b"\xf1\r\n--b--\r\n", "not in UTF-8"),
        ("multipart/form-data", b"", "malformed"),
        ("application/json", b"", "Content-Type"),
    ],
)
def test_a_broken_body_is_refused(client, kind, end, cause):
    body = b'--b\r\nContent-Disposition: form-data; name="data"\r\n\r\nHola' + end
    response = client.post("/process?tokenizer", data=body, headers={"Content-Type": kind})
    assert response.status_code == 400 and cause in response.text


def test_stalled_uploads_and_long_parses_hold_up_no_sentence(models, monkeypatch):
    started, go_on = threading.Semaphore(0), threading.Event()

    def parse(model, text, *rest):
        if len(text) > SHORT_BYTES:
            started.release()
            assert go_on.wait(60)
        return parse_in_turn(model, text.strip(), *rest)

    def send_long():
        with Client(client.port) as own:
            return own.process("Hola" + " " * SHORT_BYTES, tokenizer="")

    monkeypatch.setattr(protocol, "parse_in_turn", parse)
    with serving(models) as client, ThreadPoolExecutor(2 * THREADS) as pool:
        stalled = [unfinished(client, f"{START}Content-Length: 9\r\n\r\n") for _ in range(20)]
        long = [pool.submit(send_long) for _ in range(2 * THREADS)]
        assert all(started.acquire(timeout=60) for _ in range(THREADS))
        short = client.process("Hola", tokenizer="")
        assert not any(one.done() for one in long)
        go_on.set()
        assert {one.result() for one in long} == {short}
        for connection in stalled:
            connection.close()


def test_a_crash_is_logged_without_its_text(models, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(protocol, "parse_in_turn", lambda model, text, *_: int(text))
    with serving(models) as client:
        response = client.get("/process", params={"data": "private"})
        assert client.get("/models").ok
    assert response.status_code == 500 and "private" not in response.text
    assert "ValueError" in caplog.text and "private" not in caplog.text


def test_the_command_listens_on_loopback_logs_no_text_and_ends_on_ctrl_c():
    arguments = [sys.executable, "-m", "elmolex", "serve", STORED / "udpipe-es_sample", "--port=0"]
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(arguments, **piped) as server:
        try:
            port = re.search(r"http://127\.0\.0\.1:(\d+)", server.stdout.readline())[1]
            with Client(int(port)) as client:
                assert client.get("/process?tokenizer&parser&data=private%EF%BF%BD").ok
                assert not client.get("/process?data=private").ok
                unfinished(client, f"{START}Content-Length: 99\r\n\r\nprivate").close()
                assert client.get("/models").ok
                server.send_signal(signal.SIGINT)
                assert server.wait(60) == 130 and server.stdout.read() == ""
        finally:
            server.kill()


def test_a_port_in_use_is_named(cli, client):
    result = cli("serve", STORED / "udpipe-es_sample", "--port", client.port)
    assert result.exit_code == 1 and f"port {client.port}: Address already" in result.stderr


def test_without_the_extra_one_line_says_what_to_install(cli, monkeypatch):
    monkeypatch.setattr("elmolex.errors.find_spec", lambda name: None)
    result = cli("serve", "en")
    assert result.exit_code == 1 and result.stderr.endswith("pip install '.[server]'\n")
    assert result.stderr.count("\n") == 1
