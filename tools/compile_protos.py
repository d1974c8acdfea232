"""Regenerate the modules in src/evergraph/formats/protos from the .proto files beside them.

Generated code refuses any protobuf older than its compiler, so use the compiler that matches the
floor in pyproject.toml, in an environment of its own:

    pip install grpcio-tools==1.73.0 tensorboard==2.20.0
    python tools/compile_protos.py
"""

import sys
import tempfile
from pathlib import Path

from google.protobuf import descriptor_pb2
from grpc_tools import protoc
from tensorboard.compat.proto import config_pb2, meta_graph_pb2

SOURCE = Path(__file__).resolve().parent.parent / "src"


def imported_files():
    """TensorBoard ships no .proto files, but its modules hold their descriptors."""
    files, seen = descriptor_pb2.FileDescriptorSet(), set()

    def add(file):
        if file.name not in seen:
            seen.add(file.name)
            for dependency in file.dependencies:
                add(dependency)
            file.CopyToProto(files.file.add())

    add(meta_graph_pb2.DESCRIPTOR)
    add(config_pb2.DESCRIPTOR)
    return files


def main():
    with tempfile.TemporaryDirectory() as folder:
        descriptors = Path(folder, "imports.pb")
        descriptors.write_bytes(imported_files().SerializeToString())
        options = [f"--{option}={SOURCE}" for option in ("proto_path", "python_out", "pyi_out")]
        protos = sorted(map(str, SOURCE.glob("evergraph/formats/protos/*.proto")))
        return protoc.main(["protoc", f"--descriptor_set_in={descriptors}", *options, *protos])


if __name__ == "__main__":
    sys.exit(main())
