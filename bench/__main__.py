"""Run every part, or those named. It needs a machine that is doing nothing else."""

import argparse
import inspect
import os
import platform

import uvloop

from bench.agents import agents
from bench.commands import commands
from bench.concierge import capacity, cost
from bench.datasets import datasets
from bench.figures import figures
from bench.large_tables import large_tables
from bench.load import load, slices
from bench.mcp import mcp
from bench.page import page
from bench.slices import documents, masking, tables
from bench.stored import stored
from bench.tpch import tpch

PARTS = {
    part.__name__: part
    for part in (
        cost,
        capacity,
        datasets,
        tpch,
        figures,
        slices,
        tables,
        documents,
        masking,
        mcp,
        agents,
        stored,
        load,
        large_tables,
        commands,
        page,
    )
}

parser = argparse.ArgumentParser(
    prog="python -m bench",
    description=__doc__,
    epilog="\n".join(f"{name:14}{part.__doc__}" for name, part in PARTS.items()),
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
parser.add_argument("parts", nargs="*", metavar="PART")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()
if unknown := set(options.parts) - PARTS.keys():
    parser.error(f"no such part: {', '.join(sorted(unknown))}")

print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for name in options.parts or PARTS:
    print(f"\n{name}: {PARTS[name].__doc__}", flush=True)
    if inspect.iscoroutine(running := PARTS[name](options.rounds)):
        uvloop.run(running)
