"""What both front ends call, and the Python API."""

from rehear.workspace.api import Workspace

__all__ = ["Workspace"]
