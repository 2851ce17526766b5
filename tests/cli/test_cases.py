"""Simulated files that the command must get right, each standing for a kind of input.

A case gives values (`want`) at paths of the JSON and words that the printed card holds (`says`). If
the command refuses, the message must hold `asks`, and the arguments in `then` must settle it.
"""

import json

import pytest

from grasscard.cli import main
from tests.support import DATA

FOLDER = DATA / "cases"
CASES = [
    case for path in sorted(FOLDER.glob("*.cases.json")) for case in json.loads(path.read_text())
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, capsys, monkeypatch):
    monkeypatch.chdir(FOLDER)
    arguments = [case.get("command", "report"), *case["files"], *case.get("args", [])]
    code, said = main([*arguments, "--json"]), capsys.readouterr()
    if code == 2 and "asks" in case:
        assert [word for word in case["asks"] if word not in said.err] == []
        if "then" not in case:
            return
        arguments += case["then"]
        code, said = main([*arguments, "--json"]), capsys.readouterr()
    else:
        assert not case.get("must_ask")
    assert code == case.get("exit", 0), said.err
    for path, wanted in case.get("want", {}).items():
        found = json.loads(said.out)
        for key in path.split("|"):
            found = found[key]
        if isinstance(wanted, float):
            wanted = pytest.approx(wanted, abs=case.get("within", 1e-6))
        assert found == wanted, path
    if "says" in case:
        main(arguments)
        printed = " ".join(capsys.readouterr().out.split())
        assert [word for word in case["says"] if word not in printed] == []
