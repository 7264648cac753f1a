"""The errors that a user is meant to read."""


class InputError(ValueError):
    """A file, option or graph cannot be used. The message names the cause and the remedy."""


class Cancelled(Exception):
    """The caller asked a run to stop."""


def check_seed(seed: int) -> int:
    if not 0 <= seed < 2**31:
        raise InputError(f"The seed must be a whole number from 0 to {2**31 - 1}, not {seed}.")
    return seed
