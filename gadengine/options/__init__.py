"""Every option, declared once. Only the standard library loads here, so that help is instant."""

from gadengine.options.benching import BenchOptions
from gadengine.options.declaration import Option, check_options, flag, option, options_of
from gadengine.options.planting import Injection
from gadengine.options.reading import ReadOptions
from gadengine.options.running import DEFAULT_ALPHA, RunOptions

__all__ = [
    "DEFAULT_ALPHA",
    "BenchOptions",
    "Injection",
    "Option",
    "ReadOptions",
    "RunOptions",
    "check_options",
    "flag",
    "option",
    "options_of",
]
