"""The page's routes."""

from collections.abc import Iterator

from flask import Flask, Response, request
from werkzeug.exceptions import NotFound

from grasscard.examples import EXAMPLES
from grasscard.views.html import render
from grasscard.web import forms, guards, reports
from grasscard.web.jobs import Event, streamed
from grasscard.web.study import Submission


def create_app() -> Flask:
    app = Flask(__name__)
    guards.guard(app)

    @app.get("/")
    def page() -> str:
        return render(
            "page/page.html",
            limits=guards,
            metrics=forms.METRIC_NAMES,
            fields=forms.FIELDS,
        )

    @app.get("/report.css")
    def report_style() -> Response:
        return Response(render("report.css"), mimetype="text/css")

    @app.get("/examples/<name>.csv")
    def example(name: str) -> Response:
        if name not in EXAMPLES:
            raise NotFound
        return Response(EXAMPLES[name].read_bytes(), mimetype="text/csv")

    @app.post("/report")
    def report() -> Response:
        return _answer(reports.report(Submission.sent(request)))

    @app.post("/download")
    def download() -> Response:
        return _answer(reports.download(Submission.sent(request)))

    @app.post("/position")
    def position() -> Response:
        return _answer(forms.position(request.form))

    @app.post("/plan")
    def plan() -> Response:
        return _answer(forms.plan(request.form))

    return app


def _answer(job: Iterator[Event]) -> Response:
    return Response(streamed(job), mimetype="application/x-ndjson")
