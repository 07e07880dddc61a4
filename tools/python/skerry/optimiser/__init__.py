"""`skerry.minimize`: a Python function as the command of a job."""
