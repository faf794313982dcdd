"""Review and adjudicate the results of LLM and agent evaluations. The Python API is `rehear.workspace`."""

__version__ = "0.4.0"
