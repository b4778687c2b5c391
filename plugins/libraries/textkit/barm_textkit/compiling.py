"""How every loop of ours is compiled."""

# mypy: allow-untyped-calls

import functools
import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm  # type: ignore[import-untyped]
import numba.cpython.hashing  # noqa: F401  # it registers a secret that cached code may need
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.dispatcher import Dispatcher
from numba.core.registry import CPUDispatcher
from numba.core.runtime.nrt import rtsys
from numba.extending import register_jitable

from barm_core import progress

Loop = TypeVar("Loop", bound=Callable[..., Any])

# Inlining spares a call between kernels the counting of references to its arrays.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}


@functools.cache
def _digest(package: str) -> bytes:
    """Of all the package's source, since a kernel takes in the constants and the kernels of other files."""
    folders = getattr(sys.modules.get(package), "__path__", ())
    files = sorted(file for folder in folders for file in Path(folder).rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).digest()


class _Packing(CompileResultCacheImpl):
    def reduce(self, compiled: Any) -> tuple[Any, ...]:
        """Machine code alone. Numba would add bitcode and the globals of its own modules, which are slow to load."""
        (name, form, (machine_code, _)), *rest, environments = super().reduce(compiled)
        entry = llvm.parse_assembly(f'define void @"{compiled.fndesc.llvm_cpython_wrapper_name}"() {{ ret void }}')
        ours = [found for found in environments if not found.globals["__name__"].startswith("numba.")]
        return (name, form, (machine_code, entry.as_bitcode())), *rest, ours


class _Cache(FunctionCache):
    """Numba's cache on disk. Its own keeps a kernel's stale code inside those that call it, and fails on any damage."""

    _impl_class = _Packing

    def __init__(self, loop: Callable[..., Any]) -> None:
        super().__init__(loop)
        self.sources = {_digest(module.partition(".")[0]) for module in (__name__, loop.__module__)}

    def _index_key(self, *arguments: Any) -> tuple[Any, ...]:
        caches = (
            vars(value)["_cache"] for value in self._py_func.__globals__.values() if isinstance(value, Dispatcher)
        )
        imported = (cache.sources for cache in caches if isinstance(cache, _Cache))
        return *super()._index_key(*arguments), *sorted(self.sources.union(*imported))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own would first import the whole compiler, and SciPy with it. Compiled code needs only the runtime.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            if found := self._load_overload(signature, context):
                return found
        progress("Compiling")
        return None

    @contextmanager
    def _guard_against_spurious_io_errors(self) -> Iterator[None]:
        """After a damaged file or a full disk, the index is not to be trusted. The kernel is compiled all the same."""
        try:
            yield
        except Exception:  # unpickling can raise any kind
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()


class _Part(JITCodeLibrary):
    """Code that is optimised and turned into machine code only as part of the kernels that call it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PartCompiler(Compiler):
    def compile_extra(self, loop: Callable[..., Any]) -> Any:
        context = self.state.targetctx
        self.state.library = _Part(context.codegen(), loop.__qualname__)
        # A part has no entry point. Numba wants a built-in function of its own all the same, as a key.
        self.state.targetctx = context.subtarget(get_executable=lambda *_: object().__dir__)
        return super().compile_extra(loop)


class _Kernel(CPUDispatcher):
    @functools.cached_property
    def _numba_type_(self) -> Any:
        """What another kernel sees: the loop as a `_Part`, which is much quicker to compile."""
        register_jitable(pipeline_class=_PartCompiler, **_OPTIONS)(self.py_func)
        self.typingctx.refresh()
        return self.typingctx.resolve_value_type(self.py_func)

    def add_overload(self, compiled: Any) -> None:
        for environment in compiled._find_referenced_environments():  # a part needs its own to raise an error
            compiled.codegen.set_env(environment.env_name, environment)
        super().add_overload(compiled)


def kernel(loop: Loop) -> Loop:
    """Compile on first use, keep the result on disk, and release the GIL so that threads run side by side."""
    compiled: Any = _Kernel(loop, targetoptions={"nopython": True, **_OPTIONS})
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache can be written
        compiled._cache = _Cache(loop)
    return cast(Loop, compiled)
