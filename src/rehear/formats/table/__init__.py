"""Tables, with one check a row or one a column: CSV, TSV, JSON, JSON Lines and xlsx."""

from rehear.formats.source import Format
from rehear.formats.table.reader import detect, read
from rehear.formats.table.writer import write

FORMAT = Format("table (CSV, TSV, JSON, JSON Lines, xlsx)", detect, read, write, takes_mapping=True)
