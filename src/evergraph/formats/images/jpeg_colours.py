"""The last steps of JPEG decoding, in the integer arithmetic of libjpeg-turbo."""

from __future__ import annotations

import numpy as np

from evergraph.formats.images.jpeg_header import Jpeg

Stretch = tuple[int, int]


def smoothed_stretches(jpeg: Jpeg, ratio: int, width: int) -> list[Stretch]:
    """For each component, which axes fancy upscaling doubles when it decodes `width` columns."""
    (most_rows, most_columns), stretches = jpeg.unit, []
    for rows, columns in jpeg.sampling:
        down, across = most_rows / rows, most_columns / columns
        # In a reduced image, a larger inverse DCT does as much of the stretching as it can.
        scale = max(k for k in (1, 2, 4) if k == 1 or (k <= ratio and down % k == across % k == 0))
        down, across = down / scale, across / scale
        is_smoothed = ratio < 8 and {down, across} <= {1, 2} and (across == 1 or width > 4)
        stretches.append((int(down), int(across)) if is_smoothed else (1, 1))
    return stretches


def _other_neighbours(places: np.ndarray, span: range) -> np.ndarray:
    """For each pixel of a doubled axis, a pixel of the sample that is second nearest."""
    return (places + places % 2 * 4 - 2).clip(span[0], span[-1])


def smoothed(
    plane: np.ndarray, stretch: Stretch, rows: range, columns: np.ndarray, span: range
) -> np.ndarray:
    """Fancy upscaling of a plane of repeated samples, of which only the columns in `span` count."""

    def blended_down(columns: np.ndarray) -> np.ndarray:
        part = plane[:, columns].astype(np.int32)
        others = _other_neighbours(np.array(rows), range(len(plane))) if stretch[0] == 2 else rows
        return 3 * part[rows] + part[others]

    if stretch[1] == 1:
        return (blended_down(columns) + 1 + np.array(rows, np.int32)[:, None] % 2) >> 2
    total = 3 * blended_down(columns) + blended_down(_other_neighbours(columns, span))
    return (total + np.array([8, 7] if stretch[0] == 2 else [4, 8], np.int32)[columns % 2]) >> 4


def _weighted(*terms: tuple[float, np.ndarray]) -> np.ndarray:
    return sum((round(weight * 65536) * plane for weight, plane in terms), np.array(32768, np.int32)) >> 16


def converted(planes: list[np.ndarray], luma_chroma: bool, gray: bool) -> np.ndarray:
    """Gray, RGB or CMYK pixels from a file's int32 components. Gray from YCbCr takes only the first."""
    if gray and len(planes) == 3:
        planes = [_weighted(*zip((0.299, 0.587, 0.114), planes))]
    elif luma_chroma and not gray:
        luma, blue, red = planes[0], planes[1] - 128, planes[2] - 128
        shifts = (
            _weighted((1.402, red)),
            _weighted((-0.34414, blue), (-0.71414, red)),
            _weighted((1.772, blue)),
        )
        colours = [(luma + shift).clip(0, 255) for shift in shifts]
        planes = colours if len(planes) == 3 else [*(255 - colour for colour in colours), planes[3]]
    return np.stack(planes, -1).astype(np.uint8)


def cmyk_to_rgb(pixels: np.ndarray, inverted: bool) -> np.ndarray:
    """Adobe's programs store the inks inverted."""
    light = (pixels if inverted else 255 - pixels).astype(np.uint16)
    return (light[..., :3] * light[..., 3:] // 255).astype(np.uint8)
