"""Agent benchmarks, in which code checks what an agent did: tau-bench, Harbor, Terminal-Bench and SWE-bench.

The benchmark's own verdict is the judgement, and the tests behind it are the judge's reason.
"""
