"""The benchmarks and the simulator. They use the package in tools/python, and are not installed."""
