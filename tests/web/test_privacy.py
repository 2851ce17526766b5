import io
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from werkzeug import formparser

from grasscard.cli import main
from grasscard.core import progress
from grasscard.web import create_app, guards, local_server
from grasscard.web.jobs import streamed
from grasscard.web.study import Submission
from tests.web.client import events, post


@pytest.fixture
def client():
    return create_app().test_client()


def test_only_loopback_is_listened_on():
    with local_server(0) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"


def test_a_busy_port_gets_one_clear_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port)]) == 2
    assert capsys.readouterr().err.startswith(f"error: Port {port} is in use")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8765", "Origin": "http://127.0.0.1:8765"}, 200),
        ({"Host": "localhost:8765"}, 200),
        ({"Host": "example.org"}, 403),
        ({"Host": "localhost.example.org", "Origin": "http://localhost.example.org"}, 403),
        ({"Host": "localhost:8765", "Origin": "http://example.org"}, 403),
        ({"Host": "localhost:8765", "Origin": "http://localhost:3000"}, 403),
        ({"Host": "localhost:8765", "Origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(client, headers, status):
    assert client.get("/", headers=headers).status_code == status
    assert client.post("/plan", headers=headers, buffered=True).status_code == status


@pytest.mark.parametrize("route", ["/", "/static/page.js", "/nowhere"])
def test_nothing_may_be_cached_or_loaded_from_outside(client, route):
    headers = client.get(route, buffered=True).headers
    assert headers["Cache-Control"] == "no-store"
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert "Set-Cookie" not in headers


def test_a_large_upload_never_touches_the_disk(client, monkeypatch):
    cells = b"id,Ann,Bo\n" + b"".join(b"%0300d,%d,%d\n" % (i, i % 2, i % 2) for i in range(4000))
    head = b'--x\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n'
    body = head % (b"ratings", b'; filename="a"') + cells + b"\r\n"
    body += head % (b"choices", b"") + b'{"download": ["report.csv"]}\r\n--x--\r\n'
    for module, name in [(formparser, "SpooledTemporaryFile"), (tempfile, "_mkstemp_inner")]:
        monkeypatch.setattr(module, name, None)
    answer = client.post("/download", data=body, content_type="multipart/form-data; boundary=x")
    assert events(answer)["file"] == "a-report.csv"


def test_an_upload_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(guards, "UPLOAD_MEGABYTES", 0)
    body = b"x" * 1_000_001
    kind = "multipart/form-data; boundary=x"
    answer = create_app().test_client().post("/report", data=body, content_type=kind)
    assert (answer.status_code, answer.text) == (413, guards.TOO_LARGE)


@pytest.mark.parametrize("choices", ["[", "[]", '{"by": "site"}'])
def test_malformed_choices_are_refused(client, choices):
    body = {"ratings": (io.BytesIO(b"a,b\n1,0"), "a.csv"), "choices": choices}
    assert client.post("/report", data=body).status_code == 400


def test_true_labels_are_never_taken_from_a_path(tmp_path):
    (tmp_path / "truth.csv").write_text("film,truth\nP001,yes\n")
    answer = post("/download", "clean.csv", gold=str(tmp_path / "truth.csv"), download="report.csv")
    assert "Rename the column" in answer["error"]


def test_a_fault_is_reported_without_the_data(monkeypatch, capsys, caplog):
    def fail(study):
        raise KeyError(study.files[0].data)

    monkeypatch.setattr(Submission, "result", fail)
    answer = post("/report", b"Mrs Smith")
    printed = capsys.readouterr().err
    assert "KeyError" in answer["error"]
    assert "in fail" in printed
    assert "Smith" not in printed + caplog.text


def test_requests_are_not_logged(address, capsys, caplog):
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", "/Smith")
    assert connection.getresponse().status == 404
    connection.close()
    assert "Smith" not in "".join(capsys.readouterr()) + caplog.text


def test_progress_is_streamed_and_a_job_stops_when_its_reader_leaves():
    stopped = threading.Event()

    def endless():
        try:
            while not stopped.wait(0.01):
                progress.report("Counting", 0.5)
            yield {}
        finally:
            stopped.set()

    lines = streamed(endless())
    assert '{"task": "Counting", "done": 0.5}\n' in lines
    lines.close()
    assert stopped.wait(30)


def test_the_command_prints_its_address_and_stops_cleanly_in_mid_job():
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    start += "from grasscard.cli import main; exit(main(['serve', '--port', '0']))"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", start], **pipes) as server:
        try:
            connection = HTTPConnection(urlsplit(server.stdout.readline().split()[-1]).netloc)
            form = "metric=pabak&observed=0.5&pi_hat=0.3&k=3&n=100"
            kind = {"Content-Type": "application/x-www-form-urlencoded"}
            connection.request("POST", "/position", form, kind)
            with closing(connection), connection.getresponse() as answer:
                assert answer.status == 200
                server.send_signal(signal.SIGINT)
                assert (server.wait(60), server.stderr.read()) == (0, "")
        finally:
            server.kill()
