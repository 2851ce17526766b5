import json

import pytest

from grasscard import InputError
from grasscard.cli import main
from grasscard.core.numerals import typed_count, typed_number, typed_shares


@pytest.mark.parametrize(
    ("read", "text", "value"),
    [
        (typed_number, "0,125", 0.125),
        (typed_number, " \u2013 .12", -0.12),
        (typed_number, "0\u00b741", 0.41),
        (typed_number, "0,7\u202f%", 0.007),
        (typed_number, "1.000", 1),
        (typed_number, "1E-3", 0.001),
        (typed_count, "1,000", 1000),
        (typed_count, "1.000.000", 10**6),
        (typed_count, "12\u00a0500", 12500),
        (typed_count, "150.0", 150),
        (typed_count, "12345678901234567891", 12345678901234567891),
        (typed_shares, "1,1", [1, 1]),
        (typed_shares, "87,5%", [0.875]),
        (typed_shares, "1,0.5, 70%", [1, 0.5, 0.7]),
    ],
)
def test_numbers_are_read_as_meant(read, text, value):
    assert read(text) == value


@pytest.mark.parametrize(
    ("read", "text", "says"),
    [
        (typed_number, "1,500", "1500 or 1.5"),
        (typed_number, "0.4-0.6", "not a number"),
        (typed_number, "nan", "not a number"),
        (typed_number, "0,1,2", "not a number"),
        (typed_count, "150.000", "150000 or 150"),
        (typed_count, "1,00 0", "not a number"),
        (typed_count, "1,5", "not a whole number"),
        (typed_count, "300%", "not a whole number"),
        (typed_shares, "0,1", "0.1 or 0;1"),
    ],
)
def test_what_is_in_doubt_is_refused(read, text, says):
    with pytest.raises(InputError, match=says):
        read(text)


@pytest.mark.parametrize("value", ["-0,02", "\u22120.02"])
def test_the_commands_read_them_too(value, capsys):
    design = ["--pi-hat", "45%", "--k", "2", "--n", "1,000"]
    assert main(["position", value, "--metric", "pabak", *design, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["observed"], found["pi_hat"], found["n"]) == (-0.02, 0.45, 1000)
    with pytest.raises(SystemExit):
        main(["plan", "--n", "1.000"])
    assert "--n: '1.000' could mean 1000 or 1." in capsys.readouterr().err
