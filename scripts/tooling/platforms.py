"""The platforms that a zipapp can be built for."""

from typing import NamedTuple


class Platform(NamedTuple):
    sys_platform: str
    system: str
    machine: str
    wheel_tags: tuple[str, ...]

    def markers(self, python: str) -> dict[str, str]:
        """pip judges a requirement's marker by the machine it runs on, whatever it is told."""
        return {
            "os_name": "nt" if self.sys_platform == "win32" else "posix",
            "sys_platform": self.sys_platform,
            "platform_system": self.system,
            "platform_machine": self.machine,
            "platform_python_implementation": "CPython",
            "implementation_name": "cpython",
            "python_version": python,
            "python_full_version": f"{python}.0",
        }


def _glibc(machine: str) -> Platform:
    tags = [f"manylinux_2_{minor}" for minor in range(17, 29)]
    return Platform(
        "linux", "Linux", machine, tuple(f"{tag}_{machine}" for tag in ["manylinux2014", *tags])
    )


def _musl(machine: str) -> Platform:
    return Platform(
        "linux", "Linux", machine, (f"musllinux_1_2_{machine}", f"musllinux_1_1_{machine}")
    )


PLATFORMS = {
    "linux-x86_64": _glibc("x86_64"),
    "linux-arm64": _glibc("aarch64"),
    "linux-musl-x86_64": _musl("x86_64"),
    "linux-musl-arm64": _musl("aarch64"),
    "macos-arm64": Platform("darwin", "Darwin", "arm64", ("macosx_11_0_arm64",)),
    "macos-x86_64": Platform("darwin", "Darwin", "x86_64", ("macosx_11_0_x86_64",)),
    "windows-x86_64": Platform("win32", "Windows", "AMD64", ("win_amd64",)),
}
SHORT_NAMES = {"linux": "linux-x86_64", "macos": "macos-arm64", "windows": "windows-x86_64"}
