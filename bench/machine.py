"""The hardware and the versions behind a result."""

import ctypes
import os
import platform
import re
from importlib import metadata
from pathlib import Path

PACKAGES = ["pyarrow", "polars", "duckdb", "pandas", "lxml", "xml2arrow", "crxml"]
DATABASE_PACKAGES = ["adbc-driver-postgresql", "adbc-driver-sqlite"]
CONVERTING_PACKAGES = ["pyarrow", "polars", "duckdb", "chdb"]


def cpu_detail(name: str) -> str:
    found = re.search(rf"^{name}\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else ""


def has_avx512() -> bool:
    return "avx512_vbmi2" in cpu_detail("flags").split()


def hardware() -> str:
    flags = cpu_detail("flags").split()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    details = [
        cpu_detail("model name") or platform.machine(),
        "AVX-512" if has_avx512() else "avx2" in flags and "AVX2",
        f"{len(os.sched_getaffinity(0))} CPUs",
        f"{memory:.0f} GiB",
        "hypervisor" in flags and "a virtual machine",
        platform.system(),
    ]
    return ", ".join(filter(None, details))


def versions(packages: list[str]) -> str:
    import rowmill

    expat_version = ctypes.CDLL("libexpat.so.1").XML_ExpatVersion
    expat_version.restype = ctypes.c_char_p
    installed = {name: next(iter(metadata.distributions(name=name)), None) for name in packages}
    return ", ".join(
        [
            f"rowmill {rowmill.__version__}",
            *(f"{name} {found.version}" for name, found in installed.items() if found),
            expat_version().decode().replace("_", " "),
            f"Python {platform.python_version()}",
        ]
    )
