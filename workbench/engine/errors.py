"""The two ways in which engine work ends early."""


class WorkbenchError(Exception):
    """Bad input or a failed file operation. The message is one line for the user that names the cause."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
