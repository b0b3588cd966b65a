"""The benchmarks. docs/performance.md gives their method and how to run them."""
