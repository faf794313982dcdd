"""The example suites, loaded into a store."""

from pathlib import Path

import rehear
from rehear.workspace.operations.importing import import_paths
from rehear.workspace.operations.sampling import sample
from rehear.workspace.operations.spot_checking import plan_spot_check
from rehear.workspace.state.open_store import OpenStore

SUITES = ("insurance", "executive", "science")


def examples_folder() -> Path:
    """Inside an installed package, or at the top of a checkout."""
    package = Path(rehear.__file__).parent
    return package / "examples" if (package / "examples").is_dir() else package.parent.parent


def fill_demo(store: OpenStore) -> None:
    examples = examples_folder()
    for suite in SUITES:
        imported = import_paths(
            store, [examples / "store" / f"{suite}.jsonl"], policy=examples / "evals" / suite / "policy.yaml"
        )
        sample(store, imported.runs, seed="demo")
    vendor = list(import_paths(store, [examples / "store" / "vendor.jsonl"]).runs)
    plan_spot_check(store, vendor, examples / "store" / "vendor-claims.yaml", "40")
