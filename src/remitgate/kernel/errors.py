"""The one family of errors. A refused command is a decision, not an error."""


class RemitgateError(Exception):
    """Something stopped the work. The message names the cause and what to do next."""


class InputError(RemitgateError):
    """A file, value or argument cannot be used as it stands."""
