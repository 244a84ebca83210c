"""On PYTHONPATH, this redirects a whole process before its own code starts."""

import os
import runpy
import traceback
from pathlib import Path

try:
    _redirected = runpy.run_path(str(Path(__file__).parents[1] / "redirect.py"))["redirected"]
    _redirection = _redirected(os.environ["LOOPBACK_URL"])
    _redirection.__enter__()
except BaseException:
    # Python only prints errors from this module, and would go on without the redirect.
    traceback.print_exc()
    os._exit(70)
