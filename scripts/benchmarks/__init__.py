"""The benchmarks that `scripts/bench` runs, and the synthetic logs that they work on."""
