"""The channel on Windows: a named pipe that only its owner can open, shaped like a socket.

Pipe names are common to all users, so a client also checks who owns the pipe before it sends anything.
"""

import _thread
import ctypes
import os
import sys
import time
from ctypes import byref, c_void_p

if sys.platform == "win32":
    import _winapi

    _REJECT_REMOTE_CLIENTS = 0x8
    _NO_IMPERSONATION = 0x100000  # SECURITY_SQOS_PRESENT, at the anonymous level
    _TOKEN_QUERY, _TOKEN_OWNER = 0x8, 4
    _KERNEL_OBJECT, _OWNER_INFORMATION = 6, 0x1
    _BUFFER_BYTES = 65536
    _security = ctypes.WinDLL("advapi32", use_last_error=True)
    _kernel = ctypes.WinDLL("kernel32")

    class _Attributes(ctypes.Structure):
        _fields_ = (("length", ctypes.c_ulong), ("descriptor", c_void_p), ("inherit", ctypes.c_int))

    class Pipe:
        def __init__(self, handle: int) -> None:
            self._handle = handle
            self._milliseconds = 1000

        def settimeout(self, seconds: float) -> None:
            self._milliseconds = int(seconds * 1000)

        def send(self, data: bytes) -> int:
            return self._finish(_winapi.WriteFile(self._handle, data, overlapped=True)[0])

        def sendall(self, data: bytes) -> None:
            for start in range(0, len(data), _BUFFER_BYTES):
                self.send(data[start : start + _BUFFER_BYTES])

        def recv(self, size: int) -> bytes:
            reading = _winapi.ReadFile(self._handle, size, overlapped=True)[0]
            self._finish(reading)
            return reading.getbuffer() or b""

        def close(self) -> None:
            _winapi.CloseHandle(self._handle)

        def _finish(self, operation: "_winapi.Overlapped") -> int:
            if _winapi.WaitForSingleObject(operation.event, self._milliseconds) == _winapi.WAIT_TIMEOUT:
                operation.cancel()
                operation.GetOverlappedResult(True)
                raise TimeoutError("the pipe is silent")
            return operation.GetOverlappedResult(True)[0]

    class Listener:
        """Writes its pipe's name to `path`, which then stands for it as a socket's file would."""

        def __init__(self, path: str) -> None:
            self._name = rf"\\.\pipe\swarmhooks-{os.urandom(16).hex()}"
            descriptor, rights = c_void_p(), f"O:{owner()}D:P(A;;GA;;;{owner()})"
            convert = _security.ConvertStringSecurityDescriptorToSecurityDescriptorW
            _check(convert(rights, 1, byref(descriptor), None))
            self._attributes = _Attributes(ctypes.sizeof(_Attributes), descriptor, False)
            self._turn = _thread.allocate_lock()
            self._next = self._instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
            with open(f"{path}.new", "wb") as file:
                file.write(self._name.encode())
            os.replace(f"{path}.new", path)

        def accept(self) -> tuple[Pipe, None]:
            with self._turn:
                handle = self._next
                try:
                    _winapi.ConnectNamedPipe(handle, overlapped=True).GetOverlappedResult(True)
                except OSError as error:
                    if error.winerror != _winapi.ERROR_NO_DATA:  # The client has left already.
                        raise
                self._next = self._instance()
            return Pipe(handle), None

        def _instance(self, flags: int = 0) -> int:
            mode = _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | flags
            sizes = _winapi.PIPE_UNLIMITED_INSTANCES, _BUFFER_BYTES, _BUFFER_BYTES
            attributes = ctypes.addressof(self._attributes)
            return _winapi.CreateNamedPipe(self._name, mode, _REJECT_REMOTE_CLIENTS, *sizes, 0, attributes)

    def connect(path: str, seconds: float) -> Pipe:
        """Raises FileNotFoundError where no process listens."""
        with open(path, "rb") as file:
            handle = _open(file.read().decode(errors="replace"), time.monotonic() + seconds)
        pipe = Pipe(handle)
        if _owner_of(handle) != owner():
            pipe.close()
            raise PermissionError("the pipe is another user's")
        pipe.settimeout(seconds)
        return pipe

    def owner() -> str:
        """Who owns what this process makes. An elevated one has another owner, so the two never meet."""
        token, answer, size = c_void_p(), (c_void_p * 32)(), ctypes.c_ulong()
        _check(_security.OpenProcessToken(c_void_p(_winapi.GetCurrentProcess()), _TOKEN_QUERY, byref(token)))
        try:
            _check(
                _security.GetTokenInformation(token, _TOKEN_OWNER, answer, ctypes.sizeof(answer), byref(size))
            )
        finally:
            _kernel.CloseHandle(token)
        return _spelled(c_void_p(answer[0]))

    def is_running(pid: int) -> bool:
        try:
            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
        except OSError:
            return False
        try:
            return _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_TIMEOUT
        finally:
            _winapi.CloseHandle(process)

    def _open(name: str, deadline: float) -> int:
        if not name.startswith("\\\\.\\pipe\\"):
            raise FileNotFoundError(name)
        access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
        flags = _winapi.FILE_FLAG_OVERLAPPED | _NO_IMPERSONATION
        while time.monotonic() < deadline:
            try:
                return _winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
            except OSError as error:
                if error.winerror != _winapi.ERROR_PIPE_BUSY:
                    raise
            time.sleep(0.001)
        raise TimeoutError("the pipe stays busy")

    def _owner_of(handle: int) -> str | None:
        sid, descriptor = c_void_p(), c_void_p()
        asked = c_void_p(handle), _KERNEL_OBJECT, _OWNER_INFORMATION
        if _security.GetSecurityInfo(*asked, byref(sid), None, None, None, byref(descriptor)):
            return None
        try:
            return _spelled(sid)
        finally:
            _kernel.LocalFree(descriptor)

    def _spelled(sid: c_void_p) -> str:
        text = ctypes.c_wchar_p()
        _check(_security.ConvertSidToStringSidW(sid, byref(text)))
        spelled = text.value or ""
        _kernel.LocalFree(text)
        return spelled

    def _check(succeeded: int) -> None:
        if not succeeded:
            raise ctypes.WinError(ctypes.get_last_error())
