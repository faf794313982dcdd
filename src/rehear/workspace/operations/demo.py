"""The example suites, loaded into a store."""

from pathlib import Path

import rehear
from rehear.workspace.operations.importing import import_paths
from rehear.workspace.operations.sampling import sample
from rehear.workspace.operations.spot_checking import plan_spot_check
from rehear.workspace.state.open_store import OpenStore

_SUITES = ("insurance", "executive", "science")
_VENDOR_BUDGET = "40"
"""How many of the vendor's judgements are queued."""


def fill_demo(store: OpenStore) -> None:
    """Import and sample each example suite's runs, and set up a spot-check of the example vendor's."""
    examples = _examples_folder()
    run_files = examples / "store"
    for suite in _SUITES:
        policy = examples / "evals" / suite / "policy.yaml"
        imported = import_paths(store, [run_files / f"{suite}.jsonl"], policy=policy)
        sample(store, imported.runs, seed="demo")
    vendor = import_paths(store, [run_files / "vendor.jsonl"])
    plan_spot_check(store, list(vendor.runs), claims=run_files / "vendor-claims.yaml", budget=_VENDOR_BUDGET)


def _examples_folder() -> Path:
    """Return the folder that holds `evals` and `store`: inside an installed package, or at the top of a checkout."""
    package = Path(rehear.__file__).parent
    installed = package / "examples"
    return installed if installed.is_dir() else package.parent.parent
