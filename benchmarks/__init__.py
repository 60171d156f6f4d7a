"""Speed and memory, each beside its baseline in the same run. docs/benchmarks.md has the figures."""
