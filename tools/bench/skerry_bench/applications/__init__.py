"""Makes the data of the jobs in jobs/applications/, and measures them."""
