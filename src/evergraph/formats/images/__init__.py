"""JPEG, PNG, GIF and BMP files, with the pixels that TensorFlow 1.15.5 gives for them.

A file that cannot be read raises `ValueError` with the reason.
"""
