"""Rebuild the networks that read damage from fresh weights: `python -m training.damage COLLECTION...`."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch

from oakgall.sources.tables import read_table
from oakgall.vision.damage.network import NETWORKS
from training.__main__ import SHIPPED
from training.damage.fit import fit
from training.damage.network import DamageReader, export
from training.damage.stacks import read_stacks, specimen_stacks

SPECIMENS = 50


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.damage", description=__doc__)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument(
        "--hold-out", type=Path, required=True, help="a table of books whose blocks are left out"
    )
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    held_out = {row.required_text("book") for row in read_table(options.hold_out, ["book"])}
    stacks = [stack for folder in options.collections for stack in read_stacks(folder, held_out)]
    print(f"{len(stacks)} blocks, {sum(len(stack.inks) for stack in stacks)} impressions", flush=True)
    specimens = list(specimen_stacks(SPECIMENS, np.random.default_rng(1700)))
    for name, seen in zip(NETWORKS, (stacks, stacks + specimens), strict=True):
        reader = DamageReader()
        fit(reader, seen, options.steps)
        export(reader, options.out / f"{name}.onnx")


if __name__ == "__main__":
    main()
