"""The exact pixels of image files: every option, every layout, and damage."""

import itertools
import struct
import zlib

import numpy as np
import tensorflow as tf

image = tf.image
JFIF = b"\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1\0\0"
ACCURATE = {"dct_method": "INTEGER_ACCURATE"}
METHODS = [{}, {"fancy_upscaling": False}, ACCURATE, {"fancy_upscaling": False, **ACCURATE}]


def noise(*shape, limit=256):
    return np.random.RandomState(0).randint(limit, size=shape)


def digest(value):
    if isinstance(value, bytes):
        return f"{len(value)}:{zlib.crc32(value):08x}"
    return f"{'x'.join(map(str, value.shape))}:{zlib.crc32(value.tobytes()):08x}"


def report(label, files, decode, *variants):
    """One line for each file, with the result for each set of options."""
    with tf.Graph().as_default(), tf.Session() as session:
        contents = tf.placeholder(tf.string, [])
        results = [decode(contents, **options) for options in variants or [{}]]
        for name, file in files.items():
            words = []
            for result in results:
                try:
                    words.append(digest(session.run(result, {contents: file})))
                except tf.errors.InvalidArgumentError:
                    words.append("refused")
            print(label, name, *words)


def run(tensor):
    with tf.Session() as session:
        return session.run(tensor)


def segment(marker, body):
    return struct.pack(">BBH", 255, marker, len(body) + 2) + body


def adobe(transform):
    return segment(0xEE, b"Adobe\0d\0\0\0\0" + bytes([transform]))


def jpeg(sampling, height=37, width=53, start=JFIF, ids=b"\1\2\3\4"):
    """A baseline file of random coefficients. Each sampling is one byte: blocks across, then down."""
    random, codes = np.random.RandomState(height), bytes([0, 3] + [0] * 14)
    units = -(-height // (8 * max(s & 15 for s in sampling))) * -(-width // (8 * max(s >> 4 for s in sampling)))
    bits = ""
    for _ in range(units * sum((s >> 4) * (s & 15) for s in sampling)):
        # A step of the mean, some small waves, and the end of the block.
        bits += "01" + format(random.randint(8), "03b")
        bits += "".join("01" + format(random.randint(8), "03b") for _ in range(random.randint(20))) + "00"
    data = np.packbits([int(bit) for bit in bits + "1" * (-len(bits) % 8)]).tobytes()
    components = b"".join(bytes([name, factors, 0]) for name, factors in zip(ids, sampling))
    scan = bytes([len(sampling)]) + b"".join(bytes([name, 0]) for name in ids[: len(sampling)]) + b"\0\x3f\0"
    return b"".join([
        b"\xff\xd8" + start + segment(0xDB, b"\0" + bytes(range(9, 73))),
        segment(0xC0, struct.pack(">BHHB", 8, height, width, len(sampling)) + components),
        segment(0xC4, b"\0" + codes + b"\0\3\4" + b"\x10" + codes + b"\0\3\4"),
        segment(0xDA, scan) + data.replace(b"\xff", b"\xff\0") + b"\xff\xd9",
    ])


USUAL = {f"{s:x}": jpeg([s, 0x11, 0x11]) for s in (0x11, 0x21, 0x12, 0x22, 0x41)}
UNUSUAL = {bytes(s).hex(): jpeg(s) for s in ([0x42, 0x11, 0x11], [0x22, 0x21, 0x11], [0x11, 0x22, 0x11])}


def case_jpeg_methods_and_ratios():
    files = {**USUAL, "progressive": run(image.encode_jpeg(noise(37, 53, 3).astype(np.uint8), quality=60, progressive=True))}
    for ratio in (1, 2, 4, 8):
        report(ratio, files, image.decode_jpeg, *[{"ratio": ratio, **method} for method in METHODS])
        report(ratio, UNUSUAL, image.decode_jpeg, *[{"ratio": ratio, **method} for method in METHODS[:3]])


def case_jpeg_tiny_sizes():
    files = {size: jpeg([0x22, 0x11, 0x11], *size) for size in [(1, 1), (3, 5), (7, 7), (2, 40), (40, 4)]}
    files["half"] = jpeg([0x21, 0x11, 0x11], 5, 7)
    report("", files, image.decode_jpeg, *METHODS, {"ratio": 2}, {"ratio": 8})


def case_jpeg_colour_spaces():
    files = {
        "gray": jpeg([0x11]),
        "luma": USUAL["22"],
        "rgb by marker": jpeg([0x11] * 3, start=adobe(0)),
        "rgb by names": jpeg([0x22, 0x21, 0x11], start=b"", ids=b"RGB"),
        "jfif wins": jpeg([0x11] * 3, start=JFIF + adobe(0)),
        "cmyk": jpeg([0x11] * 4, start=adobe(0)),
        "plain cmyk": jpeg([0x11] * 4, start=b""),
        "ycck": jpeg([0x22, 0x11, 0x11, 0x22], start=adobe(2)),
        "ycck, small black": jpeg([0x22, 0x11, 0x11, 0x11], start=adobe(2)),
        "two components": jpeg([0x11] * 2),
    }
    report("", files, image.decode_jpeg, *[{"channels": channels} for channels in (0, 1, 3, 4)])
    report("shape", files, image.extract_jpeg_shape)


def case_jpeg_crops_have_edges_of_their_own():
    windows = [[3, 5, 20, 20], [3, 5, 20, 21], [17, 16, 20, 37], [0, 32, 9, 2], [9, 16, 9, 3], [0, 0, 38, 1], [0, -1, 1, 1]]
    report("", {**USUAL, **UNUSUAL}, image.decode_and_crop_jpeg, *[{"crop_window": window} for window in windows])
    report("options", USUAL, image.decode_and_crop_jpeg, *[{"crop_window": [2, 8, 9, 10], **o} for o in (ACCURATE, {"ratio": 2}, {"channels": 1})])


def case_jpeg_truncated():
    whole = jpeg([0x22, 0x11, 0x11], 70, 40)
    files = {length: whole[:length] for length in (3, 100, 300, 451, 502, 603, -2, -1)}
    fractions = [{"acceptable_fraction": fraction} for fraction in (1, 0.5, 0.1)]
    report("", files, image.decode_jpeg, *fractions, {"acceptable_fraction": 0.1, "channels": 1}, {"acceptable_fraction": 0.1, "ratio": 2})
    report("crop", files, image.decode_and_crop_jpeg, {"crop_window": [1, 2, 9, 9]})
    # 1.15.5 hangs or fails on half a marker.
    del files[3], files[-1]
    report("recovered", files, image.decode_jpeg, {"try_recover_truncated": True})


def case_jpeg_with_spare_or_damaged_bytes():
    whole = USUAL["22"]
    files = {
        "trailing": whole + b"more",
        "padded": whole[:-2] + bytes(30) + whole[-2:],
        "between segments": whole[:20] + b"ab\xff" + whole[20:],
        "empty segment": whole[:20] + b"\xff\xe1\0\0" + whole[20:],
        "early end": whole[:400] + whole[-2:],
        "no end": whole[:-2] + bytes(30),
        "second frame": whole[:400] + b"\xff\xc0\0\2" + whole[400:],
        "no table": whole.replace(b"\xff\xdb", b"\xff\xe5"),
        "12 bits": whole.replace(b"\x11\x08\0", b"\x11\x0c\0", 1),
        "huge": whole.replace(b"\x08\0\x25\0\x35", b"\x08\xf0\0\xf0\0"),
    }
    report("", files, image.decode_jpeg, {}, ACCURATE)


def case_jpeg_encoding():
    pixels = noise(37, 53, 3).astype(np.uint8)
    for options in [
        {},
        {"quality": 0},
        {"progressive": True},
        {"optimize_size": True, "chroma_downsampling": False},
        {"density_unit": "cm", "x_density": 7, "xmp_metadata": "<x/>"},
    ]:
        print(options, *[digest(run(image.encode_jpeg(pixels[..., :depth], **options))) for depth in (1, 3)])
    coarse = (noise(300, 300, 3, limit=2) * 255).astype(np.uint8)
    print(digest(run(image.encode_jpeg(coarse, quality=94, optimize_size=True, chroma_downsampling=False))))
    print(*[digest(run(image.adjust_jpeg_quality(pixels, quality))) for quality in (-5, 30, 80)])


def chunk(name, body, spoil=0):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body) ^ spoil)


END = chunk(b"IEND", b"")


def png(kind, bits, extra=b"", interlaced=False, pack=zlib.compress, spoil=0, end=END):
    """Random samples, of which some are gray and the first are all ones."""
    samples, rows = noise(9, 11, {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[kind], limit=2**bits), b""
    samples[::2], samples[0] = samples[::2, :, :1], 1
    passes = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]
    for top, left, down, across in passes if interlaced else [(0, 0, 1, 1)]:
        for index, row in enumerate(samples[top::down, left::across]):
            rows += bytes([index % 5 * (index % 2)]) + np.packbits(row.reshape(-1, 1) >> np.arange(bits)[::-1] & 1).tobytes()
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 11, 9, bits, kind, 0, 0, interlaced))
    return b"\x89PNG\r\n\x1a\n" + header + extra + chunk(b"IDAT", pack(rows), spoil) + end


def gamma(value):
    return chunk(b"gAMA", struct.pack(">I", value))


PALETTE, SRGB = chunk(b"PLTE", noise(90).astype(np.uint8).tobytes()), chunk(b"sRGB", b"\0")
CHANNELS = [{"channels": channels} for channels in (0, 1, 3, 4)]
DEEP = [{**options, "dtype": tf.uint16} for options in CHANNELS]


def case_png_layouts():
    layouts = [(0, 1), (0, 2), (0, 4), (0, 8), (0, 16), (2, 8), (2, 16), (3, 1), (3, 4), (3, 8), (4, 8), (4, 16), (6, 8), (6, 16)]
    files = {layout: png(*layout, PALETTE * (layout[0] == 3), interlaced=index % 2) for index, layout in enumerate(layouts)}
    report("", files, image.decode_png, *CHANNELS, *DEEP[:2], DEEP[3])


def case_png_transparency():
    files = {
        "gray 2": png(0, 2, chunk(b"tRNS", b"\0\1")),
        "gray 16": png(0, 16, chunk(b"tRNS", b"\0\1")),
        "rgb": png(2, 8, chunk(b"tRNS", b"\0\1" * 3)),
        "palette": png(3, 4, PALETTE + chunk(b"tRNS", b"\7\0\x80")),
        "too long": png(3, 1, PALETTE + chunk(b"tRNS", b"\7\0\x80")),
        "too early": png(3, 4, chunk(b"tRNS", b"\7") + PALETTE),
    }
    report("", files, image.decode_png, *CHANNELS, DEEP[3])


def case_png_gray_follows_the_files_gamma():
    extras = {
        "sRGB": SRGB,
        "gamma": gamma(55000),
        "nearly linear": gamma(96000),
        "barely not": gamma(95000),
        "contradicted": SRGB + gamma(100000),
        "repeated": gamma(100000) * 2 + SRGB,
        "late": PALETTE + SRGB,
        "few bits": chunk(b"sBIT", b"\x09\x0a\x09") + SRGB,
        "bad profile": chunk(b"iCCP", b"a\0\0" + zlib.compress(bytes(200), 0)) + SRGB,
    }
    files = {(name, bits): png(2, bits, extra) for (name, extra), bits in itertools.product(extras.items(), (8, 16))}
    report("", {**files, "palette": png(3, 8, SRGB + PALETTE)}, image.decode_png, CHANNELS[1], DEEP[1])


def case_png_damage():
    packed = b"a\0\0" + zlib.compress(bytes(2000000))
    files = {
        "whole": png(2, 8),
        "large text": png(2, 8, chunk(b"zTXt", packed)),
        "large profile": png(2, 8, chunk(b"iCCP", packed)),
        "damaged text": png(2, 8, chunk(b"tEXt", b"a\0b", spoil=1)),
        "short metadata": png(2, 8, chunk(b"pHYs", b"\0\0")),
        "spare rows": png(2, 8, pack=lambda rows: zlib.compress(rows * 2)),
        "missing row": png(2, 8, pack=lambda rows: zlib.compress(rows[:-34])),
        "wrong sum": png(2, 8, pack=lambda rows: zlib.compress(rows)[:-4] + bytes(4)),
        "no sum": png(2, 8, pack=lambda rows: zlib.compress(rows)[:-4]),
        "unknown filter": png(2, 8, pack=lambda rows: zlib.compress(b"\7" + rows[1:])),
        "wrong checksum": png(2, 8, spoil=1),
        "no end": png(2, 8, end=b""),
        "unknown critical chunk": png(2, 8, chunk(b"ABCD", b"")),
        "no palette": png(3, 8),
    }
    report("", files, image.decode_png, *CHANNELS[:2])


def case_png_encoding():
    for depth, dtype in itertools.product(range(1, 5), (np.uint8, np.uint16)):
        pixels = (noise(9, 11, depth, limit=30).cumsum(0).cumsum(1) * 3).astype(dtype)
        file = run(image.encode_png(pixels))
        # Builds of zlib differ, so this is the header and the filtered rows.
        print(digest(file[:33]), digest(zlib.decompress(file[41:-16])))


def gif(*frames, end=b";"):
    """Frames of (top, left, height, width, flags), over a screen of another size, with a transparent colour."""
    file = b"GIF89a\x09\0\x09\0\x82\0\0" + bytes(range(10, 250, 10))
    for index, (top, left, height, width, flags) in enumerate(frames):
        codes = bytes([128, *np.roll(noise(height * width, limit=8), index).tolist(), 129])
        file += b"!\xf9\4\x09\0\0\1\0," + struct.pack("<4HB", left, top, width, height, flags)
        file += bytes(range(24)) * (flags >> 7) + bytes([7, len(codes)]) + codes + b"\0"
    return file + end


FULL = (0, 0, 6, 5, 0)


def case_gif_frames():
    files = {
        "one": gif(FULL),
        "interlaced": gif((0, 0, 9, 5, 0x40)),
        "two": gif(FULL, FULL),
        "patches": gif(FULL, (1, 2, 3, 2, 0x82), (4, 3, 4, 4, 0)),
        "growing": gif((0, 0, 2, 2, 0), FULL),
        "none": gif(),
        "no end": gif(FULL, end=b""),
        "cut": gif(FULL)[:-9],
    }
    report("", files, image.decode_gif)


def bmp(bits, height=3, compression=0):
    header = struct.pack("<8xIIiiHHI20x", 60, 40, 3, height, 1, bits, compression)
    return b"BM" + header + bytes(range(6 + (3 * bits + 31) // 32 * 12))


def case_bmp_layouts():
    files = {1: bmp(1), 8: bmp(8), 24: bmp(24), 32: bmp(32), "top down": bmp(24, -3), "packed": bmp(8, 3, 1)}
    # 1.15.5's op keeps the channels of the first file that it sees.
    for name, file in {**files, "no padding": bmp(24)[:-3], "cut": bmp(24)[:-4]}.items():
        report("", {name: file}, image.decode_bmp, *CHANNELS)


def case_each_decoder_takes_the_other_formats():
    files = {"jpeg": USUAL["22"], "png": png(4, 16), "gif": gif(FULL), "frames": gif(FULL, FULL), "bmp": bmp(24), "empty": b""}
    report("jpeg", files, image.decode_jpeg, *CHANNELS, {"ratio": 2}, {"ratio": 3}, {"dct_method": "FLOAT"})
    report("crop", files, image.decode_and_crop_jpeg, {"crop_window": [1, 1, 2, 2]})
    report("png", files, image.decode_png, {}, DEEP[0], {"channels": 2})
    report("gif", files, image.decode_gif)
    report("any", files, image.decode_image, *CHANNELS, {"dtype": tf.uint16, "expand_animations": False})
