"""Imports do not assume POSIX. This stands in for Windows; it is no run on it."""

import subprocess
import sys

import pytest

# The standard library and some dependencies choose their branch on import, so ours alone are refused.
IMPORT_EVERYTHING = """
import builtins, importlib, os, pathlib, signal, sys, types
from unittest.mock import Mock

POSIX_ONLY = {"fcntl", "resource", "pwd", "grp", "termios"}
real_import = builtins.__import__
windows = types.ModuleType("sys")
vars(windows).update(vars(sys), platform="win32")

windows_os, windows_signal = types.ModuleType("os"), types.ModuleType("signal")
for stand_in, real, missing in (
    (windows_os, os, "O_NOFOLLOW O_NONBLOCK O_CLOEXEC getuid fork killpg nice posix_spawn register_at_fork"),
    (windows_signal, signal, "SIGKILL SIGALRM SIGHUP SIGPIPE alarm"),
):
    vars(stand_in).update({name: value for name, value in vars(real).items() if name not in missing.split()})
windows_os.O_BINARY = 0
STAND_INS = {"sys": windows, "os": windows_os, "signal": windows_signal, "ctypes": Mock(Structure=object)}
STAND_INS |= {name: types.ModuleType(name) for name in ("msvcrt", "_winapi")}

def import_as_on_windows(name, scope=None, *args, **kwargs):
    if (scope or {}).get("__name__", "").startswith("swarmhooks"):
        if name in POSIX_ONLY:
            raise ModuleNotFoundError(name)
        if name in STAND_INS:
            return STAND_INS[name]
    return real_import(name, scope, *args, **kwargs)

builtins.__import__ = import_as_on_windows
import swarmhooks

package = pathlib.Path(swarmhooks.__file__).parent
for file in package.rglob("*.py"):
    parts = file.relative_to(package).with_suffix("").parts
    try:
        importlib.import_module(".".join(("swarmhooks", *parts)).removesuffix(".__init__"))
    except ImportError as error:
        # The frameworks, the exporter and the server store need extras, which may not be installed.
        if str(error) in POSIX_ONLY or not {"frameworks", "otlp", "postgres"} & set(parts):
            raise
print(*sys.modules)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="every other test shows it there")
def test_every_module_imports_without_what_windows_lacks():
    done = subprocess.run([sys.executable, "-c", IMPORT_EVERYTHING], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert {"swarmhooks.system.locks", "swarmhooks.service.launcher"} <= set(done.stdout.split())
