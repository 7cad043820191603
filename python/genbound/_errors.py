"""What genbound raises, and warns of."""


class InputError(ValueError):
    """Bad input. The message names the place and the cause."""


class MachineError(RuntimeError):
    """The machine lacks something, such as memory or a working GPU."""


class WriteError(OSError):
    """A file or folder could not be written. What stood there before is whole."""


class GenboundWarning(UserWarning):
    """Something was passed over, or done in spite of a doubt."""


for _public in (InputError, MachineError, WriteError, GenboundWarning):
    _public.__module__ = "genbound"
