"""Copies the table in a workbook, or a Parquet, NetCDF or .npz file, for the program to read."""
