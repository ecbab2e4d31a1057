"""Living within `ulimit -v`, where Polars and BLAS end the process if a thread cannot have its memory."""

import resource
from contextlib import suppress

from whyso.errors import UserError
from whyso.limits import show_bytes
from whyso.progress import threads

LIBRARIES = 550 << 20  # of address space, to load and start them
BYTES_A_THREAD = 768 << 20  # so that their stacks and buffers leave most of it for the data
M_ARENA_MAX = -8  # from the GNU C library's malloc.h


def threads_within_limit() -> int | None:
    """How many threads to use, if the address space is limited. Call this before any is started."""
    cap, _ = resource.getrlimit(resource.RLIMIT_AS)
    if cap == resource.RLIM_INFINITY:
        return None
    if cap < LIBRARIES:
        raise UserError(
            f"ulimit -v allows {show_bytes(cap)} of memory, and whyso needs {show_bytes(LIBRARIES)} to start"
        )
    import ctypes

    with suppress(OSError, AttributeError):  # any other C library
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)  # or each thread reserves 64 MiB for a heap of its own
    return max(1, min(threads(), cap // BYTES_A_THREAD))
