"""gir_text.py GIR: prints a GIR without its source positions, which is the form that is committed."""

import re
import sys
from pathlib import Path


def without_positions(gir):
    gir = re.sub(r"\n\s*<source-position[^>]*/>", "", gir)
    return re.sub(r'\s+(filename|line)="[^"]*"', "", gir)


if __name__ == "__main__":
    sys.stdout.write(without_positions(Path(sys.argv[1]).read_text()))
