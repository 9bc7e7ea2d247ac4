"""ctypes bindings for the C API in riptide/riptide.h."""
import ctypes
from ctypes import POINTER, Structure, c_char_p, c_int, c_size_t, c_uint, c_uint32, c_uint64, c_void_p
from pathlib import Path

FORMATS = {"hsaco": 0, "obj": 1, "asm": 2}
NO_OPTIMIZE, VERIFY, EXPLAIN = 1, 2, 8
VALUE, BUFFER, LOCAL = range(3)
OK, INVALID, UNSUPPORTED, FAULT, NO_RESOURCES, INTERNAL = range(6)
JSON = 1


class Options(Structure):
    _fields_ = [("cpu", c_char_p), ("features", c_char_p), ("triple", c_char_p), ("name", c_char_p),
                ("format", c_int), ("flags", c_uint), ("threads", c_uint)]


class Result(Structure):
    _fields_ = [("status", c_int), ("message", c_char_p), ("data", c_void_p), ("size", c_size_t),
                ("functions", c_void_p), ("function_count", c_size_t), ("report", c_char_p)]


class Argument(Structure):
    _fields_ = [("kind", c_int), ("data", c_void_p), ("size", c_size_t)]


class Launch(Structure):
    _fields_ = [("kernel", c_char_p), ("global_size", c_uint32 * 3), ("local_size", c_uint32 * 3),
                ("dynamic_lds_bytes", c_uint32), ("arguments", POINTER(Argument)), ("argument_count", c_size_t),
                ("max_steps", c_uint64)]


LIBRARY_PATH = Path(__file__).with_name("libriptide.so")
library = ctypes.CDLL(str(LIBRARY_PATH))
library.riptide_compile.argtypes = [c_char_p, c_size_t, POINTER(Options)]
library.riptide_compile.restype = c_void_p
library.riptide_statistics.argtypes = [c_void_p, c_int]
library.riptide_statistics.restype = c_void_p
library.riptide_run.argtypes = [c_char_p, c_size_t, POINTER(Launch)]
library.riptide_run.restype = c_void_p
library.riptide_free.argtypes = [c_void_p]
library.riptide_free.restype = None
library.riptide_version.restype = c_char_p


def encode_c_string(value: str) -> bytes:
    """Encodes `value` as a C string. Raises ValueError if a null character would truncate it."""
    if "\0" in value:
        raise ValueError(f"{value!r} contains a null character")
    return value.encode(errors="surrogateescape")
