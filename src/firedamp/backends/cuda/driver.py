"""The `Device` for a real GPU, through CUDA's driver API."""

import ctypes
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from cuda.bindings import driver

from firedamp.backends.cuda.device import (
    WARP_SIZE,
    Copy,
    DeviceArray,
    GpuMemoryError,
    Launch,
    ReplayFunction,
    Tiling,
    WaitFunction,
    flatten_with_paths,
)
from firedamp.utils.errors import CalculationError, InputError

_MIN_CAPABILITY = 80
_OVERLAP_CAPABILITY = 90  # the compute capability that `Tiling.overlap` needs
_SCRATCH_ARGUMENTS = 2  # Triton adds pointers to scratch memory, which these kernels do not use
_STATIC_SHARED_BYTES = 48 * 1024


def _call_driver(function: Callable[..., tuple], *arguments: Any) -> Any:
    status, *results = function(*arguments)
    if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
        raise GpuMemoryError(
            'The GPU has too little free memory. Free some, or use `device="cpu"`.'
        )
    if status != driver.CUresult.CUDA_SUCCESS:
        raise CalculationError(f"The GPU failed with {status.name} in {function.__name__}.")
    return results[0] if len(results) == 1 else results


class _OwnedHandle:
    """A driver handle that is released when this object is garbage-collected."""

    def __init__(self, handle: Any, release: Callable[[Any], Any]) -> None:
        self.handle = handle
        weakref.finalize(self, release, handle).atexit = False


class CudaDevice:
    """The first GPU in CUDA_VISIBLE_DEVICES. `Device` documents the methods."""

    def __init__(self) -> None:
        try:
            _call_driver(driver.cuInit, 0)
        except RuntimeError:
            raise InputError("No GPU can be used: NVIDIA's driver is not installed.") from None
        except CalculationError:
            raise InputError("No GPU can be used: NVIDIA's driver finds none.") from None
        device, attributes = _call_driver(driver.cuDeviceGet, 0), driver.CUdevice_attribute
        self.name = _call_driver(driver.cuDeviceGetName, 256, device).split(b"\0")[0].decode()
        major, minor, self._max_shared_bytes = (
            _call_driver(driver.cuDeviceGetAttribute, attribute, device)
            for attribute in (
                attributes.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                attributes.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                attributes.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            )
        )
        self._capability = 10 * major + minor
        if self._capability < _MIN_CAPABILITY:
            raise InputError(
                f"The {self.name} has compute capability {major}.{minor}, and firedamp needs "
                f"{_MIN_CAPABILITY / 10} or more."
            )
        self.tiling = Tiling(atoms=1, overlap=self._capability >= _OVERLAP_CAPABILITY)
        self._context = _call_driver(driver.cuDevicePrimaryCtxRetain, device)
        _call_driver(driver.cuCtxSetCurrent, self._context)
        self._stream = _call_driver(
            driver.cuStreamCreate, driver.CUstream_flags.CU_STREAM_NON_BLOCKING
        )
        self._functions: dict[str, Any] = {}

    def get_free_bytes(self) -> int:
        return self._call_in_context(driver.cuMemGetInfo)[0]

    def allocate_zeros(self, nbytes: int) -> DeviceArray:
        memory = _OwnedHandle(
            self._call_in_context(driver.cuMemAlloc, max(nbytes, 1)),
            self._bind_context(driver.cuMemFree),
        )
        self._call_in_context(driver.cuMemsetD8Async, memory.handle, 0, nbytes, self._stream)
        return DeviceArray(int(memory.handle), (nbytes,), np.dtype(np.uint8), memory)

    def allocate_pinned(self, nbytes: int) -> np.ndarray:
        address = self._call_in_context(driver.cuMemAllocHost, nbytes)
        memory = (ctypes.c_uint8 * nbytes).from_address(int(address))
        weakref.finalize(memory, self._bind_context(driver.cuMemFreeHost), address).atexit = False
        array = np.frombuffer(memory, np.uint8)
        array.fill(0)
        return array

    def upload(self, source: np.ndarray, target: DeviceArray) -> None:
        self._enqueue_copy(Copy(source, target))
        self._call_in_context(driver.cuStreamSynchronize, self._stream)

    def download(self, source: DeviceArray) -> np.ndarray:
        target = np.empty(source.shape, source.dtype)
        self._enqueue_copy(Copy(source, target))
        self._call_in_context(driver.cuStreamSynchronize, self._stream)
        return target

    def record(self, commands: Sequence[Launch | Copy]) -> ReplayFunction:
        kernels = self._load_kernels(
            [command for command in commands if isinstance(command, Launch)]
        )
        mode = driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED
        self._call_in_context(driver.cuStreamBeginCapture, self._stream, mode)
        try:
            for previous, command in zip([None, *commands], commands, strict=False):
                if isinstance(command, Launch):
                    self._enqueue_launch(
                        command, *kernels.pop(0), follows_kernel=isinstance(previous, Launch)
                    )
                else:
                    self._enqueue_copy(command)
        finally:
            captured = _OwnedHandle(
                self._call_in_context(driver.cuStreamEndCapture, self._stream),
                driver.cuGraphDestroy,
            )
        graph = self._call_in_context(driver.cuGraphInstantiate, captured.handle, 0)
        end_event = self._call_in_context(
            driver.cuEventCreate, driver.CUevent_flags.CU_EVENT_DISABLE_TIMING
        )
        handles = (
            _OwnedHandle(graph, driver.cuGraphExecDestroy),
            _OwnedHandle(end_event, driver.cuEventDestroy),
        )
        return partial(self._replay, *handles, commands)

    def _replay(self, graph: _OwnedHandle, end_event: _OwnedHandle, commands: Any) -> WaitFunction:
        """Launch `graph`. The reference to `commands` keeps their arrays allocated."""
        self._call_in_context(driver.cuGraphLaunch, graph.handle, self._stream)
        _call_driver(driver.cuEventRecord, end_event.handle, self._stream)
        return lambda: _call_driver(driver.cuEventSynchronize, end_event.handle)

    def _call_in_context(self, function: Callable[..., tuple], *arguments: Any) -> Any:
        driver.cuCtxSetCurrent(self._context)  # the current context is per thread
        return _call_driver(function, *arguments)

    def _bind_context(self, release: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """Make `release` callable from any thread. Freeing waits for the work in flight."""

        def release_in_context(handle: Any) -> None:
            driver.cuCtxSetCurrent(self._context)
            release(handle)

        return release_in_context

    def _load_kernels(self, launches: Sequence[Launch]) -> list[tuple[Any, int]]:
        """Return the CUDA function and the shared memory in bytes of each launch."""
        from firedamp.backends.cuda.compiler import compile_launch  # Triton is slow to import

        distinct = {launch.kernel: launch for launch in launches}.values()
        compile_for_device = partial(compile_launch, capability=self._capability)
        with ThreadPoolExecutor() as executor:  # Triton releases the GIL
            list(executor.map(compile_for_device, distinct))
        binaries = list(map(compile_for_device, launches))
        return [(self._load_function(binary), binary.metadata.shared) for binary in binaries]

    def _load_function(self, binary: Any) -> Any:
        if binary.hash not in self._functions:
            shared_bytes = binary.metadata.shared
            if shared_bytes > self._max_shared_bytes:
                raise InputError(
                    f'This model is too large for the {self.name}. Use `device="cpu"`.'
                )
            module = self._call_in_context(driver.cuModuleLoadData, binary.asm["cubin"])
            function = _call_driver(
                driver.cuModuleGetFunction, module, binary.metadata.name.encode()
            )
            if shared_bytes > _STATIC_SHARED_BYTES:
                attribute = (
                    driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                )
                _call_driver(driver.cuFuncSetAttribute, function, attribute, shared_bytes)
            self._functions[binary.hash] = function
        return self._functions[binary.hash]

    def _enqueue_launch(
        self, launch: Launch, function: Any, shared_bytes: int, *, follows_kernel: bool
    ) -> None:
        config = driver.CUlaunchConfig()
        config.gridDimX, config.gridDimY, config.gridDimZ = (*launch.grid, 1, 1)[:3]
        config.blockDimX, config.blockDimY, config.blockDimZ = WARP_SIZE * launch.warps, 1, 1
        config.sharedMemBytes, config.hStream = shared_bytes, self._stream
        if self.tiling.overlap and follows_kernel:
            overlap, attribute_ids = driver.CUlaunchAttribute(), driver.CUlaunchAttributeID
            overlap.id = attribute_ids.CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION
            overlap.value.programmaticStreamSerializationAllowed = 1
            config.attrs, config.numAttrs = [overlap], 1
        arguments = [
            getattr(value, "address", value)
            for _, value in flatten_with_paths(launch.runtime_values)
        ]
        values = np.array(arguments + [0] * _SCRATCH_ARGUMENTS, np.int64)
        addresses = values.ctypes.data + values.itemsize * np.arange(len(values))
        _call_driver(driver.cuLaunchKernelEx, config, function, addresses.ctypes.data, 0)

    def _enqueue_copy(self, copy: Copy) -> None:
        source, target = (a.address if isinstance(a, DeviceArray) else a.ctypes.data for a in copy)
        self._call_in_context(
            driver.cuMemcpyAsync, target, source, copy.source.nbytes, self._stream
        )
