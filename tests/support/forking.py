"""A `quartiles` command for tests that start many: each call is a fork of one process that has done the imports.

The fork takes over the caller's standard streams, folder and environment, and then runs the real `main`.
"""

import json
import os
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

_CLIENT = """#!{python} -SE
import json, os, socket, sys

server = socket.socket(socket.AF_UNIX)
server.connect({address!r})
socket.send_fds(server, [b"."], [0, 1, 2])
server.sendall(json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode() + b"\\n")
sys.exit(int(server.recv(8) or 1))
"""


@contextmanager
def forking_command():
    with tempfile.TemporaryDirectory(prefix="quartiles-") as folder:
        address, command = f"{folder}/socket", Path(folder, "quartiles")
        command.write_text(_CLIENT.format(python=sys.executable, address=address))
        command.chmod(0o755)
        # A fork ends without running the finalizers of dbt's locks, which the tracker of such resources reports.
        quiet = "-Wignore:::multiprocessing.resource_tracker"
        with subprocess.Popen([sys.executable, "-P", quiet, __file__, address], stdin=-1, stdout=-1) as server:
            assert server.stdout.readline() == b"ready\n"
            yield str(command)


class _Call(socketserver.StreamRequestHandler):
    def handle(self):
        from quartiles.cli.main import main

        for number, descriptor in enumerate(socket.recv_fds(self.request, 1, 3)[1]):
            os.dup2(descriptor, number)
        sys.argv, folder, environment = json.loads(self.rfile.readline())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        try:
            main()
        except SystemExit as end:
            self.wfile.write(str(end.code or 0).encode())


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


def _warm_up():
    """Run a small segmentation, so that dbt has parsed the macros and every lazy import is done."""
    sys.path.insert(0, str(Path(__file__).parents[2]))
    from dbt_common.tests import enable_test_caching

    from quartiles.cli import steps
    from tests.airflow.shop import Shop, day

    enable_test_caching()
    with tempfile.TemporaryDirectory() as folder:
        shop = Shop(Path(folder))
        shop.load(days=10)
        shop.run(9)
        with shop.open("order_size") as segmentation:
            steps.build(segmentation, day(10), "brief")
            steps.checker([])


if __name__ == "__main__":
    _warm_up()
    server = _Server(sys.argv[1], _Call)
    threading.Thread(target=lambda: (os.read(0, 1), server.shutdown()), daemon=True).start()
    print("ready", flush=True)
    server.serve_forever(0.1)
