"""The values for a model's inputs, from .npy, .npz, image and other files, and from the command line."""

from __future__ import annotations

import dataclasses
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from evergraph.graph import Dims, Tensor, TensorShape, dtypes
from evergraph.inspection.wording import shape_text

_MODES = {1: "L", 3: "RGB", 4: "RGBA"}
_NUMPY_MAGIC = (b"\x93NUMPY", b"PK\x03\x04")


@dataclasses.dataclass(frozen=True)
class ImageOptions:
    # What black and white become.
    range: tuple[float, float] = (0, 255)
    bgr: bool = False
    # For an input that leaves its channels open.
    gray: bool = False
    # The width and the height, where the graph leaves them open.
    size: tuple[int, int] | None = None


def holds_arrays(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(6).startswith(_NUMPY_MAGIC) or path.suffix in (".npy", ".npz")


def read_arrays(path: Path) -> np.ndarray | dict[str, np.ndarray]:
    """A .npy file's array, or those of a .npz file. Pickles are refused."""
    try:
        # Mapping checks the declared shape against the file's size.
        stored = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(stored, np.ndarray):
            return np.array(stored)
        with stored:
            return {key: np.asarray(stored[key]) for key in stored}
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        is_pickle = "pickle" in str(error) or "Python objects" in str(error)
        cause = "it holds Python objects, which are never loaded, or no array at all" if is_pickle else error
        raise ValueError(f"Cannot read {path} as NumPy arrays: {cause}") from None


def array_names(path: Path) -> list[str]:
    """The keys of a .npz file. Any other file has none."""
    stored = read_arrays(path) if path.suffix == ".npz" else None
    return list(stored) if isinstance(stored, dict) else []


def _converted(value: np.ndarray, name: str, tensor: Tensor) -> np.ndarray:
    dtype = tensor.dtype.base_dtype
    if dtype is dtypes.string and value.dtype.kind in "SUO":
        return value.astype(object)
    if dtype is dtypes.string or not dtype.is_numpy_compatible or value.dtype.kind not in "biufc":
        raise ValueError(f"The input {name} is {dtype.name}, and cannot take values of type {value.dtype}.")
    if value.dtype.kind == "c" and not dtype.is_complex:
        raise ValueError(f"The input {name} is {dtype.name}, and cannot take complex numbers.")
    with np.errstate(all="ignore"):
        converted = value.astype(dtype.numpy)
    is_rounded = dtype.is_floating or dtype.is_complex
    if (np.isinf(converted) != np.isinf(value) if is_rounded else converted != value).any():
        raise ValueError(
            f"The input {name} is {dtype.name}, which cannot hold all of the values given for it."
        )
    return converted


def fitted(value: np.ndarray, name: str, tensor: Tensor) -> np.ndarray:
    """In the input's dtype, and as a batch of one if that axis is missing. Values are at most rounded."""
    batched = value[None] if tensor.rank == value.ndim + 1 else value
    if not TensorShape(tensor.dims).is_compatible_with(batched.shape):
        shapes = f"{shape_text(tensor.dims)}, and was given {shape_text(value.shape)}"
        raise ValueError(f"The input {name} has the shape {shapes}.")
    return _converted(batched, name, tensor)


def parse_value(text: str, name: str, tensor: Tensor) -> np.ndarray:
    """A number, true or false, or a list of these as JSON. A string input takes the text itself."""
    if tensor.dtype.base_dtype is dtypes.string:
        return fitted(np.array(text.encode(errors="surrogateescape"), object), name, tensor)
    try:
        value = np.array(json.loads(text.lower()))
    except (ValueError, RecursionError):
        raise ValueError(
            f"{text!r}, for {name}, is not a number, true, false or a list such as [1, 2]."
        ) from None
    return fitted(value, name, tensor)


def _image_axes(dims: Dims) -> tuple[str, dict[str, int | None]]:
    """The order of an input's axes, such as NHWC, and their sizes."""
    if dims is None:
        return "NHWC", {}
    orders = {4: ("NHWC", "NCHW"), 3: ("HWC", "CHW", "NHW"), 2: ("HW",)}.get(len(dims), ())
    if len(dims) == 3 and dims[0] in (None, 1) and dims[2] not in (None, *_MODES):
        orders = ("NHW",)
    for open_sizes in ((), (None,)):
        for order in orders:
            sizes = {"C": 1, **dict(zip(order, dims))}
            if sizes["C"] in (*_MODES, *open_sizes) and ("C" in order or sizes["H"] or not sizes["W"]):
                return order, sizes
    return "", {}


def _opened(path: Path) -> Image.Image:
    try:
        # Other formats could start a helper program.
        with Image.open(path, formats=("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM")) as file:
            image = ImageOps.exif_transpose(file)
    except UnidentifiedImageError:
        raise ValueError(f"{path} is neither a .npy or .npz file nor an image.") from None
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError(f"Cannot read the image {path}: {error}") from None
    if image.mode.startswith(("I", "F")):
        raise ValueError(f"The image {path} has more than 8 bits to a value. Give it as a .npy file.")
    return image


def _steps(image: Image.Image, size: tuple[int, int], mode: str, options: ImageOptions) -> Iterator[str]:
    yield {"L": "gray", "RGB": "BGR" if options.bgr else "RGB", "RGBA": "BGRA" if options.bgr else "RGBA"}[
        mode
    ]
    if size != image.size:
        yield f"resized from {image.width}x{image.height} to {size[0]}x{size[1]}"
    yield "with values from {:g} to {:g}".format(*options.range)


def read_image(path: Path, name: str, tensor: Tensor, options: ImageOptions) -> tuple[np.ndarray, str]:
    """The pixels in the input's layout and size, and a sentence that says what was done to them."""
    image = _opened(path)
    order, sizes = _image_axes(tensor.dims)
    if not order:
        raise ValueError(f"The input {name} has the shape {shape_text(tensor.dims)}, which is no image's.")
    width, height = options.size or image.size
    size = sizes.get("W") or width, sizes.get("H") or height
    if options.size not in (None, size):
        raise ValueError(f"The input {name} has the shape {shape_text(tensor.dims)}, so --size cannot apply.")
    if size[0] * size[1] > (Image.MAX_IMAGE_PIXELS or np.inf):
        raise ValueError(
            f"{size[0]}x{size[1]}, for {name}, is past the limit of {Image.MAX_IMAGE_PIXELS:,} pixels."
        )
    mode = _MODES[sizes.get("C") or (1 if options.gray else 3)]
    if options.gray and mode != "L":
        raise ValueError(f"The input {name} has the shape {shape_text(tensor.dims)}, so --gray cannot apply.")
    pixels = np.atleast_3d(np.asarray(image.convert(mode).resize(size, Image.Resampling.BILINEAR)))
    if options.bgr and mode != "L":
        pixels = pixels[..., [2, 1, 0, 3][: len(mode)]]
    low, high = options.range
    values = pixels[None] if options.range == (0, 255) else low + pixels[None] * ((high - low) / 255)
    axes = ["NHWC".index(axis) for axis in dict.fromkeys(order + "NC")]
    values = values.transpose(axes).squeeze(tuple(range(len(order), 4)))
    return fitted(values, name, tensor), f"Read {path} as {', '.join(_steps(image, size, mode, options))}."


def read_input(path: Path, name: str, tensor: Tensor, options: ImageOptions) -> tuple[np.ndarray, str | None]:
    """The value for one input, and a remark for the user. A string input takes any other file's bytes."""
    if holds_arrays(path):
        stored = read_arrays(path)
        if isinstance(stored, np.ndarray):
            return fitted(stored, name, tensor), None
        if name not in stored and len(stored) != 1:
            raise ValueError(f"{path} has no array named {name}. It has: {', '.join(stored) or 'none'}.")
        return fitted(stored[name if name in stored else next(iter(stored))], name, tensor), None
    if tensor.dtype.base_dtype is dtypes.string:
        return fitted(np.array(path.read_bytes(), object), name, tensor), None
    return read_image(path, name, tensor, options)
