"""Copies the table in a workbook, or a Parquet, NetCDF or .npz file, to one that the program reads."""
