"""A thin test bench: playing a suite against an agent."""
