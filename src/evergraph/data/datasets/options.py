"""Options for a whole pipeline. Nearly all are hints about speed, which cannot change the elements."""

from __future__ import annotations

from typing import Any, ClassVar

_DEFAULT_REWRITES = ("map_and_batch_fusion", "noop_elimination", "shuffle_and_repeat_fusion")
_REWRITES = (
    *_DEFAULT_REWRITES,
    "filter_fusion",
    "filter_with_random_uniform_fusion",
    "hoist_random_uniform",
    "map_and_filter_fusion",
    "map_fusion",
    "map_parallelization",
    "parallel_batch",
)


class _Group:
    """Named, typed settings. A setting whose type is another group starts as an empty one."""

    _kinds: ClassVar[dict[str, Any]]
    _defaults: ClassVar[dict[str, Any]] = {}

    def __init__(self) -> None:
        for name, kind in self._kinds.items():
            vars(self)[name] = kind() if issubclass(kind, _Group) else self._defaults.get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._kinds:
            raise AttributeError(f"Cannot set the property {name} on {type(self).__name__}.")
        if not isinstance(value, self._kinds[name]):
            raise TypeError(f'Property "{name}" must be of type {self._kinds[name]}, got: {value!r}')
        vars(self)[name] = value

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def _merged(self, other: _Group) -> Any:
        result = type(self)()
        for name, default in vars(type(self)()).items():
            ours, theirs = getattr(self, name), getattr(other, name)
            if isinstance(default, _Group):
                vars(result)[name] = ours._merged(theirs)
            elif default not in (ours, theirs) and ours != theirs:
                raise ValueError(
                    f"Cannot merge incompatible values ({ours!r} and {theirs!r}) of option: {name}"
                )
            else:
                vars(result)[name] = theirs if ours == default else ours
        return result


class MapVectorizationOptions(_Group):
    _kinds: ClassVar = {"enabled": bool, "use_choose_fastest": bool}


class OptimizationOptions(_Group):
    _kinds: ClassVar = {
        "autotune_algorithm": int,
        "autotune_cpu_budget": int,
        "map_vectorization": MapVectorizationOptions,
    } | dict.fromkeys(["apply_default_optimizations", "autotune", "autotune_buffers", *_REWRITES], bool)


class ThreadingOptions(_Group):
    _kinds: ClassVar = {"max_intra_op_parallelism": int, "private_threadpool_size": int}


class DistributeOptions(_Group):
    _kinds: ClassVar = {"auto_shard": bool, "num_devices": int}
    _defaults: ClassVar = {"auto_shard": True}


class Options(_Group):
    """Settings for `Dataset.with_options`."""

    _kinds: ClassVar = {
        "experimental_deterministic": bool,
        "experimental_distribute": DistributeOptions,
        "experimental_optimization": OptimizationOptions,
        "experimental_slack": bool,
        "experimental_stateful_whitelist": list,
        "experimental_threading": ThreadingOptions,
    }
    experimental_deterministic: bool | None
    experimental_optimization: Any

    def merge(self, options: Options) -> Options:
        """New options with the settings of both. Raises ValueError where they disagree."""
        merged: Options = self._merged(options)
        return merged

    def _optimizations(self) -> list[str]:
        """The names of TensorFlow's rewrites that are on."""
        group = self.experimental_optimization
        defaults = _DEFAULT_REWRITES if group.apply_default_optimizations is not False else ()
        names = [
            name
            for name in _REWRITES
            if (name in defaults if getattr(group, name) is None else getattr(group, name))
        ]
        return [*names, "make_sloppy"] if self.experimental_deterministic is False else names
