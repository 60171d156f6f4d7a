"""Samples as files: NumPy arrays and PNG pictures."""

import colorsys
import io
import math
from pathlib import Path

import numpy as np

from verifier.files import require_writable, write_file
from verifier.model.errors import Malformed

SIDE = 640  # pixels, unless there are more cells than that
MAX_PIXELS = 1 << 26
OKABE_ITO = ("0072b2", "e69f00", "009e73", "f0e442", "d55e00", "56b4e9", "cc79a7", "000000")


def require_output(path: str | Path) -> None:
    if Path(path).suffix.lower() not in (".npy", ".png"):
        raise Malformed(f"{path}: the name must end in .npy or .png")
    require_writable(path)


def palette(q: int) -> np.ndarray:
    """White for no cell, colours that colour-blind readers tell apart, and then hues by the golden angle."""
    more = (colorsys.hsv_to_rgb(k * 0.618034 % 1, 0.45 + k % 3 / 4, 0.9 - k % 2 / 4) for k in range(8, q))
    first = [list(bytes.fromhex(colour)) for colour in ("ffffff", *OKABE_ITO)]
    return np.array([*first, *(np.multiply(colour, 255) for colour in more)]).astype(np.uint8)


def sheet(spins: np.ndarray) -> np.ndarray:
    """spins[sample, …] as one table. A graph's samples are its rows; grids and layers stand side by side."""
    if spins.ndim == 2:
        return spins
    tiles = spins.reshape(-1, *spins.shape[-2:])
    across = spins.shape[1] if spins.ndim == 4 and len(spins) > 1 else math.ceil(len(tiles) ** 0.5)
    tiles = np.pad(tiles, ((0, -len(tiles) % across), (0, 1), (0, 1)))
    _, height, width = tiles.shape
    return tiles.reshape(-1, across, height, width).swapaxes(1, 2).reshape(-1, across * width)[:-1, :-1]


def save(path: str | Path, spins: np.ndarray) -> None:
    """Write spins[sample, …], such as `system.grid(samples.spins)`, as the name's ending says."""
    require_output(path)
    buffer = io.BytesIO()
    if Path(path).suffix.lower() == ".npy":
        np.save(buffer, spins, allow_pickle=False)
    else:
        from PIL import Image

        if (table := sheet(spins)).size > MAX_PIXELS:
            raise Malformed(f"{path}: a picture holds at most {MAX_PIXELS:,} spins; write a .npy file")
        scale = max(1, SIDE // max(table.shape))
        image = Image.fromarray(palette(int(table.max()))[table])
        image.resize((image.width * scale, image.height * scale), Image.Resampling.NEAREST).save(buffer, "PNG")
    write_file(path, buffer.getvalue())
