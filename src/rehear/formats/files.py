"""What a format's reader needs to read files, in one place. These names are public.

The functions here follow `--encoding`, which `open` and `Path.read_text` do not.
"""

from rehear.files.json_data import as_text, json_lines, read_json
from rehear.files.shape_errors import reading
from rehear.files.text import read_text

__all__ = ["as_text", "json_lines", "read_json", "read_text", "reading"]
