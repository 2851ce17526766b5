"""`grasscard position`: place a published coefficient."""

import argparse

import grasscard
from grasscard.cli.common import COUNT, NUMBER, Parser, command, emit

_EXAMPLES = """
    grasscard position 0.62 --metric pabak --pi-hat 0.42 --k 5 --n 50
    grasscard position 0.41 --metric cohen_kappa --pi-hat 0.1 --k 2 --n 300 --json
"""


def add_parser(commands: "argparse._SubParsersAction[Parser]") -> argparse.ArgumentParser:
    summary = "Give the percentile and quality band of a published coefficient."
    parser = command(commands, "position", summary, _EXAMPLES)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("value", type=NUMBER, metavar="VALUE", help="the coefficient as published")
    add(
        "--metric",
        required=True,
        metavar="M",
        help="pabak, mean_ac1, gwet_ac1, fleiss_kappa, cohen_kappa, krippendorff_a, icc, icc_2_1 "
        "or icc_3_1",
    )
    add(
        "--pi-hat",
        type=NUMBER,
        required=True,
        metavar="P",
        help="the share of ratings that are yes",
    )
    add("--k", type=COUNT, required=True, help="the number of raters")
    add("--n", type=COUNT, required=True, help="the number of subjects")
    add("--dispersion", type=NUMBER, metavar="D", help="widen the band for hard subjects")
    add("--method", default="exact", metavar="M", help="exact (default) or delta")
    add(
        "--icc-method",
        default="quadrature",
        metavar="M",
        help="laplace for an ICC from lme4::glmer",
    )
    add("--json", action="store_true", help="print JSON")
    return parser


def run(args: argparse.Namespace) -> int:
    names = ("pi_hat", "k", "n", "dispersion", "method", "icc_method")
    options = {name: getattr(args, name) for name in names}
    emit(grasscard.position_on_surface(args.value, args.metric, **options), args.json)
    return 0
