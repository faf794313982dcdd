"""The figures that reports show: a run's result, comparisons, history and a vendor's claims."""
