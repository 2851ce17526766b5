import os
import shutil
import threading

import pytest

from grasscard.web import local_server, reports

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def address():
    server = local_server(0)
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    yield f"http://{server.host}:{server.port}/"
    server.shutdown()
    thread.join()


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need chromium on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def undrawn(monkeypatch):
    """Pictures take most of a report's time."""
    document = reports.document
    monkeypatch.setattr(reports, "document", lambda result, drawn: document(result, drawn=False))


@pytest.fixture
def page(browser, address):
    """The open page. It may ask only its own server, and may break neither script nor policy."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    own = (address, "data:", "blob:")
    page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.goto(address)
    yield page
    page.context.close()
    assert faults == []
