"""Memory limits, checked before an allocation."""

import os
import resource
from pathlib import Path

from satclass.errors import TooLarge

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_MAX_MEMORY_FRACTION = 0.6


def get_available_bytes() -> int:
    """Return the least of the physical memory, the address space limit and the cgroup limit."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
    if address_space != resource.RLIM_INFINITY:
        limits.append(address_space)
    if _CONTAINER_LIMIT.exists() and (text := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        limits.append(int(text))
    return min(limits)


def require_memory(required_bytes: float, subject: str, hint: str) -> None:
    """Raise TooLarge if `required_bytes` exceeds the allowed fraction of the available memory."""
    if required_bytes > (limit_bytes := _MAX_MEMORY_FRACTION * get_available_bytes()):
        raise TooLarge(
            f"{subject} would need about {required_bytes / 2**30:.3g} GB of memory, "
            f"and the limit is {limit_bytes / 2**30:.3g} GB: {hint}"
        )
