"""What both front ends call, and the Python API."""

from typing import TYPE_CHECKING

__all__ = ["Workspace"]

if TYPE_CHECKING:
    from rehear.workspace.api import Workspace
else:

    def __getattr__(name: str) -> type:
        # The API brings in every format, which the app should not wait for.
        if name != "Workspace":
            raise AttributeError(name)
        from rehear.workspace.api import Workspace

        return Workspace
