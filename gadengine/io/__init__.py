"""Files and Python objects to a Graph, with an account of every row."""

from gadengine.io.files import Upload
from gadengine.io.options import AmbiguousInput, ReadOptions
from gadengine.io.reading import read_graph

__all__ = ["AmbiguousInput", "ReadOptions", "Upload", "read_graph"]
