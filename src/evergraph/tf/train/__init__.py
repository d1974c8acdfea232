"""`tf.train`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names
from evergraph.variables import (
    assert_global_step,
    create_global_step,
    get_global_step,
    get_or_create_global_step,
    global_step,
)

if TYPE_CHECKING:
    from tensorboard.compat.proto.cluster_pb2 import ClusterDef, JobDef
    from tensorboard.compat.proto.saver_pb2 import SaverDef

    from evergraph.data.batching import (
        batch,
        batch_join,
        maybe_batch,
        maybe_batch_join,
        maybe_shuffle_batch,
        maybe_shuffle_batch_join,
        shuffle_batch,
        shuffle_batch_join,
    )
    from evergraph.data.input_producers import (
        input_producer,
        limit_epochs,
        match_filenames_once,
        range_input_producer,
        slice_input_producer,
        string_input_producer,
    )
    from evergraph.data.queue_runner import QueueRunner, add_queue_runner, start_queue_runners
    from evergraph.distribute.cluster import ClusterSpec, replica_device_setter
    from evergraph.distribute.servers.server import Server
    from evergraph.formats.protos.example_pb2 import (
        BytesList,
        Example,
        Feature,
        FeatureList,
        FeatureLists,
        Features,
        FloatList,
        Int64List,
        SequenceExample,
    )
    from evergraph.formats.protos.server_pb2 import ServerDef
    from evergraph.saving.checkpoint import Checkpoint, CheckpointManager
    from evergraph.saving.checkpoint_files import checkpoint_exists, get_checkpoint_mtimes, remove_checkpoint
    from evergraph.saving.checkpoint_reader import (
        NewCheckpointReader,
        list_variables,
        load_checkpoint,
        load_variable,
    )
    from evergraph.saving.checkpoint_state import (
        checkpoints_iterator,
        generate_checkpoint_state_proto,
        get_checkpoint_state,
        latest_checkpoint,
        update_checkpoint_state,
    )
    from evergraph.saving.file_writer import summary_iterator
    from evergraph.saving.import_meta_graph import import_meta_graph
    from evergraph.saving.init_from_checkpoint import init_from_checkpoint
    from evergraph.saving.message_files import write_graph
    from evergraph.saving.meta_graph import export_meta_graph
    from evergraph.saving.saver import Saver
    from evergraph.saving.warm_starting import VocabInfo, warm_start
    from evergraph.training.coordinator import Coordinator, LooperThread
    from evergraph.training.hooks.base import (
        SessionRunArgs,
        SessionRunContext,
        SessionRunHook,
        SessionRunValues,
    )
    from evergraph.training.hooks.checkpoints import CheckpointSaverHook, CheckpointSaverListener
    from evergraph.training.hooks.control import (
        FeedFnHook,
        FinalOpsHook,
        GlobalStepWaiterHook,
        NanLossDuringTrainingError,
        NanTensorHook,
        StopAtStepHook,
    )
    from evergraph.training.hooks.reporting import (
        LoggingTensorHook,
        ProfilerHook,
        StepCounterHook,
        SummarySaverHook,
    )
    from evergraph.training.hooks.timing import SecondOrStepTimer
    from evergraph.training.learning_rate_decay import (
        cosine_decay,
        cosine_decay_restarts,
        exponential_decay,
        inverse_time_decay,
        linear_cosine_decay,
        natural_exp_decay,
        noisy_linear_cosine_decay,
        piecewise_constant,
        piecewise_constant as piecewise_constant_decay,
        polynomial_decay,
    )
    from evergraph.training.moving_averages import ExponentialMovingAverage
    from evergraph.training.optimizers.adam import AdamOptimizer
    from evergraph.training.optimizers.adaptive import (
        AdadeltaOptimizer,
        AdagradDAOptimizer,
        AdagradOptimizer,
        FtrlOptimizer,
        ProximalAdagradOptimizer,
        RMSPropOptimizer,
    )
    from evergraph.training.optimizers.base import Optimizer
    from evergraph.training.optimizers.gradient_descent import (
        GradientDescentOptimizer,
        MomentumOptimizer,
        ProximalGradientDescentOptimizer,
    )
    from evergraph.training.optimizers.sync_replicas import SyncReplicasOptimizer
    from evergraph.training.sessions.monitored_session import (
        MonitoredSession,
        MonitoredTrainingSession,
        SingularMonitoredSession,
    )
    from evergraph.training.sessions.scaffold import (
        ChiefSessionCreator,
        Scaffold,
        SessionCreator,
        WorkerSessionCreator,
    )
    from evergraph.training.sessions.session_manager import SessionManager
    from evergraph.training.sessions.supervisor import Supervisor, basic_train_loop

__getattr__ = lazy_names(__name__)
