"""`python -m arena_sdk.launch FOLDER MODULE` is `python -m MODULE` for a package that lies in a subfolder."""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(sys.argv.pop(1)).resolve()))
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
