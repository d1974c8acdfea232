"""What the recorded cases of `files/image_pixels` cannot hold: limits, and where 1.15.5 hangs."""

import struct
import tracemalloc
import zlib

import numpy as np
import pytest
import tensorflow as tf

from evergraph.formats.images import jpeg
from evergraph.formats.images.jpeg_encoding import jpeg_file
from evergraph.formats.images.png_encoding import png_file
from tests.conformance.cases.files import image_pixels

PIXELS = np.random.RandomState(0).randint(256, size=(32, 64, 3)).astype(np.uint8)
JPEG = jpeg_file(PIXELS, 90)
FRAME = struct.pack(">HHB", 32, 64, 3) + b"\1\x22"


def declaring(side):
    header = b"IHDR" + struct.pack(">IIBB3x", side, side, 8, 2)
    small = png_file(PIXELS)
    return [
        small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:],
        JPEG.replace(FRAME, struct.pack(">HHB", side, side, 3) + b"\1\x22")[:-2],
        b"GIF89a" + bytes(7) + b"," + struct.pack("<4HB", 0, 0, side, side, 0) + b"\2\0;",
        b"BM" + struct.pack("<8xIIiiHHI", 54, 40, side, side, 1, 24, 0),
    ]


@pytest.mark.parametrize("file", declaring(60_000), ids=["png", "jpeg", "gif", "bmp"])
def test_a_size_past_the_limit_is_refused(session, file):
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"60000 by 60000 .* limit of 512 MiB"):
        session.run(tf.image.decode_image(file))


@pytest.mark.parametrize("file", declaring(8000)[:2], ids=["png", "jpeg"])
def test_no_array_is_made_for_pixels_that_the_file_lacks(session, file):
    decoded = tf.image.decode_image(file)
    tracemalloc.start()
    try:
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"ends early|truncated"):
            session.run(decoded)
        assert tracemalloc.get_traced_memory()[1] < 8000 * 8000
    finally:
        tracemalloc.stop()


def test_recovery_ends_on_half_a_marker(session):
    cut = JPEG[:-2] + bytes(20) + b"\xff"
    whole, recovered = session.run([tf.image.decode_jpeg(x, try_recover_truncated=True) for x in (JPEG, cut)])
    assert np.array_equal(recovered, whole)
    with pytest.raises(tf.errors.InvalidArgumentError, match="ends early"):
        session.run(tf.image.decode_jpeg(JPEG[:3], try_recover_truncated=True))


def test_settings_that_no_library_has_are_named(session):
    unusual = JPEG.replace(FRAME + b"\0\2\x11", FRAME + b"\0\2\x21")
    with pytest.raises(tf.errors.UnimplementedError, match="INTEGER_ACCURATE"):
        session.run(tf.image.decode_jpeg(unusual, fancy_upscaling=False, dct_method="INTEGER_ACCURATE"))


@pytest.mark.parametrize("options", image_pixels.METHODS)
def test_without_simplejpeg_the_pixels_are_the_same_or_it_is_named(monkeypatch, options):
    files = [*image_pixels.USUAL.values(), image_pixels.jpeg([0x11]), image_pixels.jpeg([0x11] * 4), JPEG]
    calls = [
        (file, channels, jpeg.Options(ratio, **options), window)
        for file in files
        for channels in ((0,) if file is files[-2] else (0, 1))
        for ratio, window in [(1, None), (2, None), (8, None), (1, [3, 5, 20, 20]), (1, [9, 16, 9, 3])]
    ]
    wanted = [jpeg.decode(*call) for call in calls]
    monkeypatch.setattr(jpeg, "simplejpeg", None)

    for (file, channels, settings, window), pixels in zip(calls, wanted):
        try:
            assert np.array_equal(jpeg.decode(file, channels, settings, window), pixels)
        except tf.errors.UnimplementedError as error:
            assert "install simplejpeg" in error.message
            assert not settings.fast and (window or not settings.fancy_upscaling)


def test_one_op_decodes_bitmaps_of_several_depths(session):
    contents = tf.placeholder(tf.string)
    decoded = tf.image.decode_bmp(contents)
    for channels in (3, 1, 4):
        file = b"BM" + struct.pack("<8xIIiiHHI", 34, 40, 1, 1, 1, 8 * channels, 0) + b"\7" * 4
        assert session.run(decoded, {contents: file}).tolist() == [[[7] * channels]]
