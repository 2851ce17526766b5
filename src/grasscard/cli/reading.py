"""The command's options for reading ratings."""

import argparse
from typing import Any


def add_options(parser: argparse.ArgumentParser, *, groups: bool = True) -> None:
    add = parser.add_argument_group("reading (C is a column, L a label)").add_argument
    add("--subject", metavar="C", help="the subjects' ids")
    add("--rater", metavar="C", help="long form: who rated")
    add("--rating", action="append", metavar="C", help="long form: what they said; repeats")
    add("--split", metavar="FORM", help="columns cross raters with questions: '{rater}_{code}'")
    add("--multi-label", nargs="?", const=True, metavar="SEP", help="cells list codes, as a;b")
    add("--columns", metavar="A,B", help="the rating columns, by name or a glob such as 'Answer*'")
    add("--count", metavar="C", help="how many subjects each row stands for")
    add("--tallies", metavar="A,B", help="columns that count each subject's ratings by category")
    add("--repeats", metavar="WHICH", help="first or last: which of a rater's repeats counts")
    add("--keep", metavar="A,B", action="append", help="columns to carry into the two lists")
    add(
        "--cluster",
        metavar="C",
        help="subjects that belong together, as of one patient; '' for none",
    )
    add("--sheet", metavar="S", help="the sheet of a workbook")
    add("--transpose", action=argparse.BooleanOptionalAction, help="raters are in rows, or are not")
    add("--positive", action="append", metavar="L", help="means yes; repeats, or a cut: '>=3'")
    add("--negative", action="append", metavar="L", help="means no; '*' is all the rest")
    add("--missing", action="append", metavar="L", help="means no rating; may be repeated")
    add("--scale", metavar="KIND", help="nominal or ordinal, for three or more labels")
    add("--order", metavar="A,B,C", help="the grades, lowest first, unused ones included")
    add("--weights", metavar="W", help="for grades: quadratic (default) or linear")
    add("--encoding", metavar="E", help="the text encoding, such as cp1250")
    add("--gold", metavar="C|FILE", help="true labels for some or all subjects")
    add("--gold-positive", action="append", metavar="L", help="the true label that means yes")
    if groups:
        add("--by", metavar="C", help="a card for each value of this column")
        add("--occasion", metavar="C", help="long form: an intra-rater card for each rater")


def options(args: argparse.Namespace) -> dict[str, Any]:
    """The options as `read_ratings` takes them."""
    from grasscard.io import ReadOptions

    found = {name: getattr(args, name) for name in ReadOptions.__annotations__}
    if args.rating and len(args.rating) == 1:
        found["rating"] = args.rating[0]
    return found
