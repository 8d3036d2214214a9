"""Speed and memory beside peers, in one run. Run: python -m benchmarks.speed [PART]..."""

import sys
import tempfile
from pathlib import Path

from benchmarks import encoding, scale
from benchmarks.setting import print_row

PARTS = {
    "fit": encoding.fitting,
    "tune": encoding.tuning,
    "encode": encoding.encoding,
    "export": encoding.exported_model,
    "start": encoding.start_up,
    "apply": scale.applying,
    "growth": scale.growth,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No part {unknown.pop()}. Choose from: {', '.join(PARTS)}.")
    print_row("Job", "Beside", "Target", "Measured")
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Path(folder))
