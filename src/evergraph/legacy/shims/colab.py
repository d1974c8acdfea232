"""What notebooks take from `google.colab`. Outside Colab, the machine's own files take the place of Drive."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np


class drive:
    @staticmethod
    def mount(mountpoint: str, force_remount: bool = False, timeout_ms: int = 120000) -> None:
        if not os.path.isdir(mountpoint):
            raise FileNotFoundError(
                "Only Colab can mount Google Drive. Put the files that the notebook reads under "
                f"{mountpoint}, or make that a link to the folder that has them."
            )
        print(f"Using the files under {mountpoint} in place of Google Drive.")


class files:
    @staticmethod
    def upload() -> dict[str, bytes]:
        """Asks for paths, where Colab opens a dialogue. Each file is copied into the working folder."""
        uploaded = {}
        while answer := input("A file to upload, or nothing to go on: ").strip():
            path = Path(answer).expanduser()
            uploaded[path.name] = content = path.read_bytes()
            if not (copy := Path(path.name)).exists():
                copy.write_bytes(content)
            elif copy.read_bytes() != content:
                raise FileExistsError(f"The working folder has another {path.name}. Move it away first.")
        return uploaded

    @staticmethod
    def download(filename: str) -> None:
        print(f"The file is on this machine already: {Path(filename).resolve(strict=True)}")


class patches:
    @staticmethod
    def cv2_imshow(a: np.ndarray) -> None:
        """Shows one of OpenCV's images, whose channels are in the order BGR or BGRA."""
        from IPython.display import display
        from PIL import Image

        pixels = np.clip(a, 0, 255).astype(np.uint8)
        if pixels.ndim == 3:
            pixels = pixels[..., 0] if pixels.shape[2] == 1 else pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]
        display(Image.fromarray(pixels))
