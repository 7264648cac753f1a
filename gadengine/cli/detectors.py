"""List the detectors: what each needs and gives, and its settings."""

from argparse import ArgumentParser, Namespace

import gadengine
from gadengine.cli.output import say
from gadengine.detectors.registry import DETECTORS
from gadengine.options import options_of
from gadengine.wording import listing


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("detectors", nargs="*", metavar="NAME", help="Default: all of them.")


def run(given: Namespace) -> None:
    for name in given.detectors or DETECTORS:
        detector = gadengine.make_detector(name)
        needs, gives = detector.needs, detector.gives
        labels = f"{needs.anomalous} anomalous and {needs.normal} normal" if needs.labels else "no"
        given_back = ["scores", *["alpha"] * gives.alpha, *["groups"] * gives.groups]
        say(
            f"{detector.name}: {(detector.__doc__ or '').partition(chr(10))[0]}",
            f"  Needs {labels} labels. Gives {listing(given_back)}.",
        )
        for setting, option in options_of(detector).items():
            choices = f" One of {', '.join(option.choices)}." * bool(option.choices)
            say(f"  {f'{setting}={detector.settings.get(setting)}':26}{option.help}{choices}")
        say("")
