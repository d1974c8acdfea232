"""Input: datasets, readers and queue runners."""
