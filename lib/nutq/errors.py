class UserError(Exception):
    """A fault in the user's input or settings. The command prints it without a traceback."""
