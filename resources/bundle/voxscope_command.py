"""The wheel's `voxscope` command. It is outside the package, so that it need not wait for NumPy to load."""

import os
import signal
import sys


def main() -> None:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "voxscope", "bin", "voxscope"), sys.argv)
