from tensorboard.compat.proto import cluster_pb2 as _cluster_pb2
from tensorboard.compat.proto import config_pb2 as _config_pb2
from tensorboard.compat.proto import node_def_pb2 as _node_def_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ServerDef(_message.Message):
    __slots__ = ("cluster", "job_name", "task_index", "default_session_config", "protocol")
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    JOB_NAME_FIELD_NUMBER: _ClassVar[int]
    TASK_INDEX_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_SESSION_CONFIG_FIELD_NUMBER: _ClassVar[int]
    PROTOCOL_FIELD_NUMBER: _ClassVar[int]
    cluster: _cluster_pb2.ClusterDef
    job_name: str
    task_index: int
    default_session_config: _config_pb2.ConfigProto
    protocol: str
    def __init__(self, cluster: _Optional[_Union[_cluster_pb2.ClusterDef, _Mapping]] = ..., job_name: _Optional[str] = ..., task_index: _Optional[int] = ..., default_session_config: _Optional[_Union[_config_pb2.ConfigProto, _Mapping]] = ..., protocol: _Optional[str] = ...) -> None: ...

class Request(_message.Message):
    __slots__ = ("member", "script", "values", "timeout_secs")
    MEMBER_FIELD_NUMBER: _ClassVar[int]
    SCRIPT_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_SECS_FIELD_NUMBER: _ClassVar[int]
    member: int
    script: bytes
    values: bytes
    timeout_secs: float
    def __init__(self, member: _Optional[int] = ..., script: _Optional[bytes] = ..., values: _Optional[bytes] = ..., timeout_secs: _Optional[float] = ...) -> None: ...

class Script(_message.Message):
    __slots__ = ("resources", "steps", "containers")
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    CONTAINERS_FIELD_NUMBER: _ClassVar[int]
    resources: _containers.RepeatedCompositeFieldContainer[_node_def_pb2.NodeDef]
    steps: _containers.RepeatedCompositeFieldContainer[_node_def_pb2.NodeDef]
    containers: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, resources: _Optional[_Iterable[_Union[_node_def_pb2.NodeDef, _Mapping]]] = ..., steps: _Optional[_Iterable[_Union[_node_def_pb2.NodeDef, _Mapping]]] = ..., containers: _Optional[_Iterable[str]] = ...) -> None: ...

class Reply(_message.Message):
    __slots__ = ("member", "server", "values", "error_code", "error_message", "failed_step", "meeting_port", "devices")
    MEMBER_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    ERROR_CODE_FIELD_NUMBER: _ClassVar[int]
    ERROR_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    FAILED_STEP_FIELD_NUMBER: _ClassVar[int]
    MEETING_PORT_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    member: int
    server: ServerDef
    values: bytes
    error_code: int
    error_message: str
    failed_step: int
    meeting_port: int
    devices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, member: _Optional[int] = ..., server: _Optional[_Union[ServerDef, _Mapping]] = ..., values: _Optional[bytes] = ..., error_code: _Optional[int] = ..., error_message: _Optional[str] = ..., failed_step: _Optional[int] = ..., meeting_port: _Optional[int] = ..., devices: _Optional[_Iterable[str]] = ...) -> None: ...
