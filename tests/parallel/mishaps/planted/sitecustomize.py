"""Mishaps for every process that has this folder on its path. A file's name or a variable asks for each."""

import ctypes
import errno
import hashlib
import os
import signal
import sys
from pathlib import Path

IS_WORKER = "-c" in sys.orig_argv and "serve()" in " ".join(sys.orig_argv)


def press_ctrl_c():
    os.killpg(0, signal.SIGINT)


def crash():
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ctypes.string_at(0)


def hang():
    ctypes.PyDLL(None).sleep(1000)  # it keeps the interpreter's lock


def ctrl_c_in_a_long_call():
    if IS_WORKER:
        press_ctrl_c()
        hang()
    os.system(f"(sleep 0.3; kill -INT -{os.getpgrp()}) &")
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)


def kill_parent():
    os.kill(os.getppid(), signal.SIGKILL)
    ctypes.CDLL(None).sleep(1000)


BY_FILE = {
    ("crash", "_decode"): crash,
    ("crash-early", "count_frames"): crash,
    ("hang", "_decode"): hang,
    ("ctrl-c", "_decode"): ctrl_c_in_a_long_call,
    ("kill-parent", "_decode"): kill_parent,
}


def on_open(path):
    if "BLIND" in os.environ:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
    frame = sys._getframe()
    while frame:
        if mishap := BY_FILE.get((Path(path).stem, frame.f_code.co_name)):
            mishap()
        frame = frame.f_back


def on_address(event, address):
    """Note each address, and refuse any but this machine's."""
    with open(os.environ["ADDRESSES"], "a") as log:  # noqa: PTH123
        print(os.getpid(), event, *address[:2], file=log)
    if address[0] != "127.0.0.1":
        raise PermissionError(f"{address} is not the loopback")


def watch(event, arguments):
    if event == "open" and str(arguments[0]).endswith((".png", ".jpg")):
        on_open(str(arguments[0]))
    elif event == "import" and arguments[0] == os.environ.get("CTRL_C_AT_IMPORT") and not IS_WORKER:
        press_ctrl_c()
    elif event in ("socket.connect", "socket.bind") and "ADDRESSES" in os.environ:
        on_address(event, arguments[1])


sys.addaudithook(watch)
if IS_WORKER and "AS_WORKER_STARTS" in os.environ:
    globals()[os.environ["AS_WORKER_STARTS"]]()
if "FIRST_ON_PATH" in os.environ:
    sys.path.insert(0, os.environ["FIRST_ON_PATH"])
if "WITHOUT" in os.environ:
    sys.modules[os.environ["WITHOUT"]] = None
if "TIME_LIMIT" in os.environ:
    from oakgall.parallel import worker

    worker.DECODE_TIMEOUT_S = int(os.environ["TIME_LIMIT"])
if "FILE_SIZE_LIMIT" in os.environ:
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (int(os.environ["FILE_SIZE_LIMIT"]),) * 2)
