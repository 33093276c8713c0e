"""The one error that the command line shows without a traceback."""


class Refusal(Exception):
    """Its message names the cause and the fix."""
