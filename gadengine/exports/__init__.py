"""Reports, drawings, tables and graph files."""
