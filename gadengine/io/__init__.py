"""Files and Python objects to a Graph, with an account of every row."""

from gadengine.io.draft import AmbiguousInput
from gadengine.io.export import to_mat, to_pyg
from gadengine.io.files import Upload
from gadengine.io.previews import Preview, Question, preview
from gadengine.io.reading import as_graph, read_graph
from gadengine.io.report import describe, summary
from gadengine.options import ReadOptions

__all__ = [
    "AmbiguousInput",
    "Preview",
    "Question",
    "ReadOptions",
    "Upload",
    "as_graph",
    "describe",
    "preview",
    "read_graph",
    "summary",
    "to_mat",
    "to_pyg",
]
