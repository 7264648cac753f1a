"""Reports, drawings, tables and graph files."""

from gadengine.exports.figures import export_figure
from gadengine.exports.report import html_report
from gadengine.exports.tables import export_group, export_table

__all__ = ["export_figure", "export_group", "export_table", "html_report"]
