"""What a worker gives up before it sees a file. None of it can be taken back."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

_FORBIDDEN_EVENTS = frozenset(
    {"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendmsg", "socket.sendto"}
    | {"os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen"}
)

# From linux/landlock.h and linux/prctl.h. The system calls have these numbers on every common architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _RULE_PATH_BENEATH = 1
_READ_FILE, _READ_DIRECTORY = 1 << 2, 1 << 3
_NO_NEW_PRIVILEGES = 38
_SYSTEM_PATHS = (
    *("/usr", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/fonts", "/etc/localtime", "/etc/mime.types"),
    *("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system", "/sys/fs/cgroup"),
    *("/dev/null", "/dev/urandom"),
)


class _Ruleset(ctypes.Structure):
    _fields_ = (("files", ctypes.c_uint64), ("network", ctypes.c_uint64), ("scopes", ctypes.c_uint64))


class _PathRule(ctypes.Structure):
    _pack_ = 1
    _layout_ = "ms"
    _fields_ = (("access", ctypes.c_uint64), ("descriptor", ctypes.c_int32))


def confine(memory_bytes: int) -> None:
    sys.dont_write_bytecode = True
    _limit_resources(memory_bytes)
    if landlock_version():
        _allow_only_reading_code()
    sys.addaudithook(_refuse_network_and_programs)


def landlock_version() -> int:
    """Zero where the kernel has no Landlock."""
    return max(_system_call(_CREATE_RULESET, 0, 0, _ASK_VERSION), 0) if sys.platform == "linux" else 0


def _limit_resources(memory_bytes: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_DATA: memory_bytes, resource.RLIMIT_FSIZE: 0, resource.RLIMIT_CORE: 0}
    for kind, limit in limits.items():
        with suppress(ValueError):  # the system's own limit is lower already
            resource.setrlimit(kind, (limit, limit))


def _refuse_network_and_programs(event: str, _: tuple[object, ...]) -> None:
    """Binds Python code on every system. Only Landlock binds native code too."""
    if event in _FORBIDDEN_EVENTS:
        raise PermissionError(f"{event} is not allowed in quarantine.")


def _allow_only_reading_code() -> None:
    """Denies every right that this kernel knows of, then allows reading libraries, fonts and this package."""
    version = landlock_version()
    file_rights = 13 + (version >= 2) + (version >= 3) + (version >= 5)
    denied = _Ruleset((1 << file_rights) - 1, 0b11 * (version >= 4), 0b11 * (version >= 6))
    ruleset = _checked(_system_call(_CREATE_RULESET, ctypes.addressof(denied), ctypes.sizeof(denied), 0))
    for path in filter(Path.exists, _readable_paths()):
        # Left open: /proc would otherwise replace the inode that the rule is tied to.
        rule = _PathRule(_READ_FILE | _READ_DIRECTORY * path.is_dir(), os.open(path, os.O_PATH))
        _checked(_system_call(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, ctypes.addressof(rule), 0))
    _checked(ctypes.CDLL(None, use_errno=True).prctl(*map(ctypes.c_long, (_NO_NEW_PRIVILEGES, 1, 0, 0, 0))))
    _checked(_system_call(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _readable_paths() -> list[Path]:
    """Not all of `sys.path`: a script's own folder is on it, and may hold the home folder."""
    installed = [entry for entry in sys.path if Path(entry, "msgspec").is_dir() or "-packages" in entry]
    libraries = [Path(prefix, "lib") for prefix in (sys.base_prefix, sys.prefix)]
    this_package = Path(__file__).parents[2]
    return [*map(Path, (*_SYSTEM_PATHS, *installed)), Path(os.__file__).parent, *libraries, this_package]


def _system_call(*arguments: int) -> int:
    return int(ctypes.CDLL(None, use_errno=True).syscall(*map(ctypes.c_long, arguments)))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), "The worker could not be confined.")
    return result
