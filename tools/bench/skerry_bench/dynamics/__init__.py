"""The benchmark of differential equations, on ODEBench."""
