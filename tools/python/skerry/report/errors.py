"""What the user can put right."""


class BadInput(Exception):
    """Bad usage or input. Its message is for the user, and the exit status is 2."""
