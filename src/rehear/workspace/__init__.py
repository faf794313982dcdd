"""What both front ends call, and the Python API."""

from typing import TYPE_CHECKING

__all__ = ["Workspace", "verify"]

if TYPE_CHECKING:
    from rehear.workspace.api import Workspace, verify
else:

    def __getattr__(name: str) -> object:
        # The API brings in every format, which the app should not wait for.
        if name not in __all__:
            raise AttributeError(name)
        from rehear.workspace import api

        return getattr(api, name)
