"""How much of the host's memory this process can still take."""

from pathlib import Path

import psutil

# A container's limit and what counts against it, in each version of Linux's control groups.
CONTROL_GROUPS = (
    ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.stat", "anon"),
    ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "/sys/fs/cgroup/memory/memory.stat", "total_rss"),
)


def available_memory() -> int:
    """The free bytes of the machine, or fewer under `ulimit -v` or a container's limit."""
    free = [psutil.virtual_memory().available]
    if psutil.LINUX:
        process = psutil.Process()
        if (address_space := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free.append(address_space - process.memory_info().vms)
    for limit_file, usage_file, used in CONTROL_GROUPS:
        if Path(limit_file).exists() and (limit := Path(limit_file).read_text().strip()) != "max":
            usage = dict(line.split() for line in Path(usage_file).read_text().splitlines())
            free.append(int(limit) - int(usage.get(used, 0)))
    return max(0, min(free))
