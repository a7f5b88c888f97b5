#!/usr/bin/env python3
"""The command `panellu` of a wheel: it starts the program in the package, without the cost of importing SciPy."""

import os
import signal
import sys
from importlib.metadata import distribution

signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
os.execv(str(distribution("panellu").locate_file("panellu/panellu")), sys.argv)
