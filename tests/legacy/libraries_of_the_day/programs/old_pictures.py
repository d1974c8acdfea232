import os
import tempfile

import numpy as np
from cv2 import cv2
from showing import show
from skimage import color, draw, filters, io, measure, morphology, transform

stream = np.random.RandomState(0)
first, second = stream.rand(2, 8, 8, 3)
mask = np.zeros((6, 6), np.uint8)
mask[1:4, 2:5] = 1


def saved(image):
    path = os.path.join(tempfile.mkdtemp(), "image.png")
    io.imsave(path, image)
    return io.imread(path, as_grey=False)


def contours():
    _, found, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    found.sort(key=cv2.contourArea)
    return found[0].ravel(), len(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[-2])


def lines():
    corner = np.float32(0.9), np.float32(1.2)
    image = cv2.rectangle(mask * 0, corner, (np.float32(3.7), 4), 5)
    return cv2.circle(image, corner, 1, color=7)


show(
    "compare",
    lambda: [measure.compare_ssim(first, second, multichannel=True), measure.compare_psnr(first, second)],
)
show("errors", lambda: [measure.compare_mse(first, second), measure.compare_nrmse(first, second)])
show(
    "grey",
    lambda: [
        color.rgb2grey(first)[0, 0],
        color.rgb2gray(first[..., 0]).shape,
        color.rgb2gray(np.ones((1, 1, 4))),
    ],
)
show("circle", lambda: draw.circle(2, 2, 1.5))
show(
    "channels",
    lambda: [transform.rescale(first, 2).shape, filters.gaussian(first, 1, multichannel=True)[0, 0]],
)
show("guessed channels", lambda: filters.gaussian(first, 1)[0, 0])
show("selem", lambda: morphology.erosion(mask, selem=np.ones((3, 3))).sum())
show("floats", lambda: saved(first[:2, :2]))
show("contours", contours)
show("lines", lines)
show("has colours", lambda: [color.gray2rgb(np.ones(shape)).shape for shape in ((2, 2), (2, 2, 3))])
show("neighbours", lambda: [measure.label(np.eye(2, dtype=int), neighbors=count) for count in (4, 8)])
show("turn", lambda: cv2.getRotationMatrix2D(tuple(np.array([2, 1])), 90, 1))
