"""The page's requests, without a browser."""

import base64
import io
import json

from grasscard.web import create_app
from tests.support import DATA
from tests.views.pages import Page


def post(route, ratings, **choices):
    """`ratings` is bytes, or the name of a test file. Progress aside, the events as one dict."""
    name, data = "cells", ratings
    if isinstance(ratings, str):
        name, data = ratings, (DATA / ("" if "/" in ratings else "files") / ratings).read_bytes()
    choices = {key: [v] if isinstance(v, str) else v for key, v in choices.items()}
    body = {"ratings": (io.BytesIO(data), name), "choices": json.dumps(choices)}
    return events(create_app().test_client().post(route, data=body))


def events(response):
    assert response.status_code == 200
    return {k: v for line in response.text.splitlines() for k, v in json.loads(line).items()}


def answers(panel):
    """What each of a panel's buttons and forms would set."""
    return [json.loads(sets) for sets in Page(panel).values("data-sets")]


def as_json(ratings, **choices):
    answer = post("/download", ratings, download="report.json", **choices)
    assert "error" not in answer
    return json.loads(base64.b64decode(answer["data"]))
