"""`make bench` runs every benchmark, and `make bench only="paper search"` some."""

import subprocess
import sys

ALL = ("paper", "search", "scaling", "commands", "workbench", "ferro", "dynamics")

for name in sys.argv[1:] or ALL:
    print(f"\n=== {name} ===", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
