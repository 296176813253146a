"""A pytest plugin that adds a device, "emu": real values on the CPU, under CUDA's rules on mixing.

It relies on private hooks of torch, and its tensors claim `is_cuda` so that GPU branches run.
"""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import (
    _DummyBackendModule,
    _setup_privateuseone_for_python_backend,
)

aten = torch.ops.aten
COPIES = {aten.copy_.default, aten._to_copy.default, aten._has_compatible_shallow_copy_type.default}
INDEXING = {
    *(aten.index.Tensor, aten.index_put.default),
    *(aten.index_put_.default, aten._index_put_impl_.default),
}
TorchGenerator = torch.Generator


class Backend(_DummyBackendModule):
    def get_rng_state(self, device=0):
        return torch.get_rng_state()

    def set_rng_state(self, state, device=0):
        torch.set_rng_state(state)

    def get_amp_supported_dtype(self):
        return [torch.bfloat16, torch.float16]


_setup_privateuseone_for_python_backend("emu", Backend())
torch.autograd.set_multithreading_enabled(False)


class Emulated(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl
    is_cuda = True

    @staticmethod
    def __new__(cls, content):
        is_dense = content.layout == torch.strided
        wrapper = torch.Tensor._make_wrapper_subclass(
            cls,
            content.shape,
            strides=content.stride() if is_dense else None,
            storage_offset=content.storage_offset() if is_dense else None,
            dtype=content.dtype,
            device="emu:0",
        )
        wrapper.content = content
        return wrapper

    def __repr__(self):
        return f"Emulated({self.content})"

    def tolist(self):
        return self.content.tolist()

    def numpy(self, **_):
        raise TypeError("can't convert emu device type tensor to numpy")

    def __tensor_flatten__(self):
        return ["content"], None

    @staticmethod
    def __tensor_unflatten__(inner, *_):
        return Emulated(inner["content"])

    @classmethod
    def __torch_dispatch__(cls, op, types, args=(), kwargs=None):
        return dispatch(op, args, kwargs or {})


class Generator(TorchGenerator):
    """A CPU generator that remembers which device it was made for."""

    emulated = set()  # noqa: RUF012

    def __new__(cls, device="cpu"):
        self = TorchGenerator.__new__(cls, "cpu")
        (cls.emulated.add if is_emu(torch.device(device)) else cls.emulated.discard)(self._cdata)
        return self

    def __init__(self, device="cpu"):
        pass


class Emulation(TorchDispatchMode):
    """Also catches the operations that make a tensor from nothing."""

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        return dispatch(op, args, kwargs or {})


def is_emu(value):
    return isinstance(value, torch.device) and value.type == "emu"


def dispatch(op, args, kwargs):
    leaves = tree_leaves((args, kwargs))
    takes_emulated = any(isinstance(leaf, Emulated) for leaf in leaves)
    generator = kwargs.get("generator")
    on_device = takes_emulated or any(map(is_emu, leaves))
    if generator is not None and (generator._cdata in Generator.emulated) != on_device:
        raise RuntimeError(f"Expected a generator on the same device: {op}")
    if not on_device:
        return op(*args, **kwargs)

    # Inference mode hands over composite operations whole, and those may move tensors.
    composite = op.has_kernel_for_dispatch_key("CompositeImplicitAutograd")
    if op._schema.name in ("aten::to", "aten::type_as") or (
        composite and torch.is_inference_mode_enabled()
    ):
        with Emulation():
            if (result := op.decompose(*args, **kwargs)) is not NotImplemented:
                return result
    if takes_emulated and op not in COPIES:
        refuse_mixed_devices(op, args, leaves)

    if op is aten.histc.default and not args[0].is_floating_point():  # CUDA alone has this
        return op(args[0].float(), *args[1:], **kwargs).to(args[0].dtype)
    result = op(*tree_map(unwrap, args), **tree_map(unwrap, kwargs))
    if kwargs.get("device") is not None and not is_emu(kwargs["device"]):
        return result
    if op is aten.copy_.default:
        return args[0]
    # A view is an inference tensor only if its base is.
    inference = args[0].is_inference() if op.is_view else torch.is_inference_mode_enabled()
    result = tree_map(lambda value: wrap(value, inference), result)
    return return_and_correct_aliasing(op, args, kwargs, result) if takes_emulated else result


def refuse_mixed_devices(op, args, leaves):
    """As on CUDA, scalars may stay on the CPU, and so may the indices into a GPU tensor."""
    if op in INDEXING and isinstance(args[0], Emulated):
        leaves = args[2:]
    tensors = (leaf for leaf in leaves if isinstance(leaf, torch.Tensor))
    if any(not isinstance(tensor, Emulated) and tensor.dim() > 0 for tensor in tensors):
        raise RuntimeError(f"Expected all tensors to be on the same device: {op}")


def unwrap(value):
    if isinstance(value, Emulated):
        return value.content
    return torch.device("cpu") if is_emu(value) else value


def wrap(value, inference):
    if not isinstance(value, torch.Tensor):
        return value
    if inference == torch.is_inference_mode_enabled():
        return Emulated(value)
    with torch.inference_mode(inference):
        return Emulated(value)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    if "kernel_device" in item.fixturenames:
        return (yield)
    with pytest.MonkeyPatch.context() as patch, Emulation():
        patch.setattr(torch, "Generator", Generator)
        patch.setattr(torch.accelerator, "empty_cache", lambda: None)  # emu has no allocator
        patch.setattr(
            "graphllm.llm.local._best_dtype",
            lambda device: "bfloat16" if is_emu(device) else "float32",
        )
        # So that torch.tensor(..., device="emu") is built on the CPU, and then moved.
        torch._C._set_only_lift_cpu_tensors(True)
        try:
            return (yield)
        finally:
            torch._C._set_only_lift_cpu_tensors(False)
