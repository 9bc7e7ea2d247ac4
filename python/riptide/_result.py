"""The wrapper of riptide_result, and the exception for each error status."""
from ctypes import string_at

from . import _native


class Error(Exception):
    """The base class of Riptide's errors. The message is the diagnostic."""


class InputError(Error):
    """The input or the options are invalid, or exceed the processor's limits."""


class UnsupportedError(Error):
    """The input is valid, but Riptide does not support it."""


class KernelFault(Error):
    """A simulated kernel accessed memory out of bounds, trapped or exceeded the instruction limit."""


class ResourceError(Error):
    """Allocating memory or creating a process failed."""


class InternalError(Error):
    """A bug in Riptide."""


_ERROR_BY_STATUS = {
    _native.INVALID: InputError, _native.UNSUPPORTED: UnsupportedError, _native.FAULT: KernelFault,
    _native.NO_RESOURCES: ResourceError, _native.INTERNAL: InternalError
}


class Result:
    """Owns the riptide_result at `address`. The constructor raises an Error if its status is not OK."""

    _free = _native.library.riptide_free  # module globals may already be cleared at interpreter shutdown

    def __init__(self, address: int) -> None:
        self.address = address
        self.fields = _native.Result.from_address(address)
        if self.fields.status != _native.OK:
            raise _ERROR_BY_STATUS[self.fields.status](self.fields.message.decode(errors="replace"))

    def __del__(self) -> None:
        self._free(self.address)

    def read_data(self) -> bytes:
        return string_at(self.fields.data, self.fields.size)
