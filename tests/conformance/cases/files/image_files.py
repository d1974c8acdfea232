"""Image codecs."""

import struct
import zlib

import numpy as np
import tensorflow as tf
from probe import raises, show

PIXELS = (np.arange(24).reshape(2, 3, 4) * 53 % 256).astype(np.uint8)
SMOOTH = (np.indices((18, 21, 3)) * np.reshape([4, 5, 30], (3, 1, 1, 1))).sum(0).astype(np.uint8)
# Two frames of one pixel: red, then blue.
FRAME = b"!\xf9\x04\0\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2%c\1\0"
GIF = b"GIF89a\1\0\1\0\x80\0\0\xff\0\0\0\0\xff" + FRAME % 0x44 + FRAME % 0x4C + b";"
BMP = b"BM" + struct.pack("<IIIIiiHH6I", 62, 0, 54, 40, 1, 2, 1, 24, 0, 8, 0, 0, 0, 0) + b"\1\2\3\0\4\5\6\0"


def run(fetches):
    with tf.Session() as sess:
        return sess.run(fetches)


def png(width, height, bits, kind, rows, **extra):
    header = struct.pack(">IIBBBBB", width, height, bits, kind, 0, 0, 0)
    chunks = {
        "IHDR": header,
        **extra,
        "IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)),
        "IEND": b"",
    }
    parts = [name.encode() + data for name, data in chunks.items()]
    framed = [struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part)) for part in parts]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def case_png_converts_between_channel_counts():
    for stored in range(1, 5):
        contents = tf.image.encode_png(PIXELS[..., :stored])
        for channels in (0, 1, 3, 4):
            decoded = tf.image.decode_png(contents, channels)
            show(f"{stored} to {decoded.shape.as_list()}", run(decoded))


def case_png_depths_and_palettes():
    files = {
        "gray 16": png(2, 1, 16, 0, [b"\1\2\3\4"]),
        "rgb 16": png(1, 1, 16, 2, [b"\1\2\3\4\5\6"]),
        "gray 1": png(3, 1, 1, 0, [b"\xa0"]),
        "palette": png(2, 1, 8, 3, [b"\1\0"], PLTE=b"\1\2\3\4\5\6"),
        "clear palette": png(2, 1, 8, 3, [b"\1\0"], PLTE=b"\1\2\3\4\5\6", tRNS=b"\7"),
    }
    for label, contents in files.items():
        for dtype in (tf.uint8, tf.uint16):
            show(label, run(tf.image.decode_png(contents, dtype=dtype)))


def case_jpeg_round_trips():
    exact = {"dct_method": "INTEGER_ACCURATE"}
    contents = tf.image.encode_jpeg(SMOOTH, quality=90)
    print(*run([tf.image.extract_jpeg_shape(contents), tf.image.is_jpeg(contents)]))
    for options in [{}, {"channels": 1}, {"ratio": 2}, {"ratio": 8}]:
        pixels = run(tf.image.decode_jpeg(contents, **exact, **options))
        print(options, pixels.shape, round(float(pixels.mean())))
    window = tf.image.decode_and_crop_jpeg(contents, [2, 3, 4, 5], 3, **exact)
    print(window.shape, np.abs(run(window).astype(int) - SMOOTH[2:6, 3:8]).max() < 8)
    raises("window outside", lambda: run(tf.image.decode_and_crop_jpeg(contents, [2, 3, 40, 5])))
    for changed in (tf.image.adjust_jpeg_quality(SMOOTH, 80), tf.image.random_jpeg_quality(SMOOTH, 80, 90)):
        print(changed.shape, np.abs(run(changed).astype(int) - SMOOTH).mean() < 4)


def case_decode_image_tells_the_formats_apart():
    contents = tf.placeholder(tf.string, [])
    decoded = [tf.image.decode_image(contents), tf.image.decode_image(contents, 3, tf.float32, None, False)]
    print([image.shape for image in decoded])
    with tf.Session() as sess:
        flat = sess.run(tf.image.encode_jpeg(np.full((1, 2, 1), 128, np.uint8)))
        for file in (GIF, BMP, png(1, 1, 8, 0, [b"\7"]), flat):
            for value in sess.run(decoded, {contents: file}):
                show("pixels", value)
        raises("text", lambda: sess.run(decoded, {contents: b"<html>"}))


def case_bad_image_files_are_refused():
    whole = run(tf.image.encode_jpeg(SMOOTH))
    for label, contents in [
        ("empty", b""),
        ("cut JPEG", whole[:-30]),
        ("cut PNG", run(tf.image.encode_png(SMOOTH))[:-40]),
        ("huge", png(100000, 100000, 8, 2, [b""])),
        ("animation", GIF),
        ("BMP", BMP),
    ]:
        raises(label, lambda contents=contents: run(tf.image.decode_jpeg(contents)))
    print(run(tf.image.decode_jpeg(whole[:-30], try_recover_truncated=True, acceptable_fraction=0.1)).shape)
    raises("two channels", lambda: run(tf.image.encode_jpeg(PIXELS[..., :2])))
