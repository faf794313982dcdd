"""Lets `python -m rehear` run the command."""

from rehear.cli import main

main()
