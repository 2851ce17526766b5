"""`grasscard compare`: did agreement or accuracy change between conditions?"""

import argparse
import sys

import grasscard
from grasscard.cli import reading
from grasscard.cli.common import COUNT, Parser, add_bare, add_paragraph, command, draw, emit, say
from grasscard.core.errors import InputError

_SUMMARY = "Test whether agreement or accuracy changed between conditions."
_EXAMPLES = """
    grasscard compare before.csv after.csv
    grasscard compare reads.csv --condition session --baseline unaided --gold biopsy
    grasscard compare reads.csv --condition scanner --scale ordinal -o comparison.html
    grasscard compare before.csv after.csv --plot per_rater -o raters.pdf
"""


def add_parser(commands: "argparse._SubParsersAction[Parser]") -> argparse.ArgumentParser:
    parser = command(commands, "compare", _SUMMARY, _EXAMPLES)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="one file a condition, or one with --condition")
    add("--condition", metavar="C", help="the column of conditions")
    add("--baseline", metavar="VALUE", help="the condition to compare the others with")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the comparison as JSON")
    add_paragraph(add)
    add("-o", "--output", metavar="OUT", help="also save a report, as for the report command")
    add("--plot", metavar="KIND", help="draw to -o (.png, .svg, .pdf): differences or per_rater")
    add_bare(add)

    reading.add_options(parser, groups=False)

    add = parser.add_argument_group("method of each condition's card").add_argument
    add("--bootstrap", type=COUNT, default=1000, metavar="B", help="resamples (default: 1000)")
    add("--seed", type=COUNT, default=0, metavar="S", help="for all simulations (default: 0)")
    return parser


def run(args: argparse.Namespace) -> int:
    from grasscard.views.saving import FIGURE_FORMATS, REPORT_FORMATS, checked_target

    if args.json and args.paragraph:
        raise InputError("Choose --json or --paragraph, not both.")
    if args.keep:
        raise InputError("--keep is for the lists of the report command, and compare saves none.")
    if args.plot and not args.output:
        raise InputError("--plot needs a file to draw to, such as -o figure.png.")
    formats = FIGURE_FORMATS if args.plot else (*REPORT_FORMATS, *FIGURE_FORMATS)
    inputs = [*args.files, *filter(None, [args.gold])]
    form = args.output and checked_target(args.output, formats, inputs)
    if args.bare and form not in FIGURE_FORMATS:
        raise InputError("--bare needs a figure to draw, such as -o figure.pdf.")
    result = grasscard.grass_compare(
        args.files if args.files[1:] else args.files[0],
        condition=args.condition,
        baseline=args.baseline,
        bootstrap=args.bootstrap,
        seed=args.seed,
        **reading.options(args),
    )
    if form in FIGURE_FORMATS:
        draw(result.plot(args.plot) if args.plot else result.plot(), args.output, args.bare)
    elif form:
        result.save(args.output)
    if args.paragraph:
        say(result.paragraph(short=args.paragraph == "short"))
    else:
        emit(result, args.json)
    if form:
        print(f"Saved {args.output}", file=sys.stderr)
    return 0
