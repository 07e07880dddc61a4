"""The package's error type."""


class SkerryError(RuntimeError):
    """Something failed. The message is for the user, and a command ends with `status`."""

    status = 1


class SkerryInputError(SkerryError, ValueError):
    """The failure lies in what was given: a setting, a table, a result or a command line."""

    status = 2
