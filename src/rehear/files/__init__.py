"""Text, JSON, YAML, grids of cells, zips and atomic writes. Nothing here knows what the files mean."""
