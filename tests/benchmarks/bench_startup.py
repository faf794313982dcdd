"""Starting the command, beside Python alone."""

import statistics
import sys

from measuring import REHEAR, measure, row


def run():
    ours, bare = (
        statistics.median(measure(*command).seconds for _ in range(9))
        for command in ([*REHEAR, "--help"], [sys.executable, "-c", "pass"])
    )
    row("`rehear --help`", ours, "s", beside=bare, of="Python alone")
