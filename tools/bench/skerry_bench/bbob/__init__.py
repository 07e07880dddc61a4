"""The optimiser on the 24 noiseless BBOB functions, which `ioh` provides."""
