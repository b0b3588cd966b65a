"""A PostgreSQL server of its own, on the loopback interface."""

import contextlib
import glob
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path


@contextlib.contextmanager
def running_postgres():
    """Yield the server's URL, without a database."""
    programs = Path(shutil.which("pg_ctl") or max(glob.glob("/usr/lib/postgresql/*/bin/pg_ctl")))
    # The server refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs.with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text("hunter2")
        run("initdb", "-Uann", "-Apassword", "--pwfile=password", "-EUTF8", "--no-locale", "-N")
        run("pg_ctl", "start", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {port} -k {folder}")
        try:
            yield f"postgresql://ann:hunter2@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
