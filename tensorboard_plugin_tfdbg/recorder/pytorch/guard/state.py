"""The weights, buffers and optimizers that one training uses: reading them, and putting them back."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ...core.patches import Patch
from ...guard.interface import State, Values
from .. import hooks, internals, variables
from ..internals import torch
from ..measuring import FLOATS
from ..storages import Value
from . import nests, private_apis

_FROZEN_BYTES = 1 << 26  # Of a model. Its frozen weights are kept only if they are so small, since they do not change.
_GRADIENTS = -1  # The key of what is left on the weights between steps.


@dataclass(eq=False, slots=True)
class Slot:
    """Where a variable is. A module may put another tensor in the place of a buffer."""

    holder: weakref.ref[Any]  # The tensor itself, or its module or scaler.
    attribute: str | None = None
    version: object = None  # After the last step.

    def tensor(self) -> Any:
        holder = self.holder()
        if self.attribute is None or holder is None:
            return holder
        own = private_apis.buffers_of(holder) if isinstance(holder, torch.nn.Module) else vars(holder)
        return own.get(self.attribute)


class TrainingState(State):
    """It holds the program's objects weakly."""

    def __init__(self, room: int, flags_of: Callable[[dict[int, Any]], dict[int, int]]) -> None:
        super().__init__(room)
        self.slots: dict[int, Slot] = {}
        self.optimizers: dict[int, Slot] = {}
        self.modules: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self.scalers: weakref.WeakSet[Any] = weakref.WeakSet()
        self.devices: set[Any] = set()  # Accelerators.
        self.loss_scale: int | None = None
        self.keeps_gradients = False  # A step has built on those of the one before.
        self.is_widened = False  # For a trial in float32.
        self.obstacle: str | None = None
        self._flags_of = flags_of
        self._keys: dict[int, int] = {}  # By the id of the tensor.
        self._sizes: dict[int, int] = {}
        self._unmeasured: dict[int, Any] = {}
        self._trains = False
        _states.add(self)

    @property
    def trains(self) -> bool:
        return self._trains

    def key_of(self, tensor: Any) -> int | None:
        key = self._keys.get(id(tensor))
        return key if key is not None and key in self.slots and self.slots[key].tensor() is tensor else None

    def holds(self, tensor: Any) -> bool:
        return id(tensor) in self._keys and self.key_of(tensor) is not None

    def live_optimizers(self) -> dict[int, Any]:
        return {key: one for key, slot in self.optimizers.items() if (one := slot.holder()) is not None}

    def tensors(self) -> Iterator[tuple[int, Any]]:
        return ((key, one) for key, slot in list(self.slots.items()) if (one := slot.tensor()) is not None)

    # Finding variables, before a step changes them.

    def adopt_module(self, root: Any) -> None:
        modules, frozen = list(root.modules()), list[Any]()
        for module in modules:
            own = [*private_apis.parameters_of(module).items(), *private_apis.buffers_of(module).items()]
            if any(torch.nn.parameter.is_lazy(tensor) for _, tensor in own):
                continue
            self.modules[id(module)] = module
            for name, tensor in own:
                if not isinstance(tensor, torch.nn.Parameter):
                    self.adopt(tensor, Slot(weakref.ref(module), name))
                elif tensor.requires_grad or hasattr(module, "trainable_variables"):  # Keras updates the others too.
                    self.adopt(tensor)
                else:
                    frozen.append(tensor)
        if (
            sum(nests.size_in_bytes(one) for one in root.parameters() if not torch.nn.parameter.is_lazy(one))
            <= _FROZEN_BYTES
        ):
            for tensor in frozen:
                self.adopt(tensor)

    def adopt_optimizer(self, optimizer: Any) -> None:
        for group in optimizer.param_groups:
            for weight in group["params"]:
                if weight.requires_grad and not self.holds(weight):
                    self.adopt(weight)
        if not any(slot.holder() is optimizer for slot in self.optimizers.values()):
            self.optimizers[key := Value().id] = Slot(weakref.ref(optimizer), version=id(optimizer.state))
            self.first_values.update(self.read([key]) if self.fits else {})

    def adopt_scaler(self, scaler: Any) -> None:
        if scaler not in self.scalers:
            self.scalers.add(scaler)
            keys = [Value().id for _ in private_apis.SCALER_TENSORS]
            for key, name in zip(keys, private_apis.SCALER_TENSORS, strict=True):
                self.slots[key] = Slot(weakref.ref(scaler), name)
            self.loss_scale = self.loss_scale or keys[0]
            self.first_values.update(self.read(keys))

    def adopt(self, tensor: Any, slot: Slot | None = None) -> None:
        if tensor is None or self.holds(tensor) or tensor.is_meta or torch.nn.parameter.is_lazy(tensor):
            return
        if internals.dense_part(tensor) is not tensor or tensor.is_quantized:
            if tensor.requires_grad:
                self.obstacle = f"weights of the kind {type(tensor.data).__name__}, such as those that FSDP shards"
            return
        variable = variables.variable_of(tensor)
        key = self._keys[id(tensor)] = variable.handle.id if variable else Value().id
        self.slots[key] = slot or Slot(weakref.ref(tensor))
        self.slots[key].version = _version_of(tensor)
        self.devices.update(() if tensor.is_cpu else (tensor.device,))
        self.weights.update((key,) if tensor.requires_grad and tensor.is_leaf else ())
        self._resize(key, tensor.nbytes)
        self.first_values = self.first_values if self.fits else {}
        if self.fits:
            self.first_values[key] = nests.copy_on_host(tensor)
            self._unmeasured[key] = self.first_values[key]
        elif not tensor.requires_grad:
            self.initially_bad.update(self._flags_of({key: tensor}))

    def end_step(self) -> None:
        if self._unmeasured:
            self.initially_bad.update(self._flags_of(self._unmeasured))
            self._unmeasured = {}
        for key, optimizer in self.live_optimizers().items():
            if self._sizes.get(-key) != len(optimizer.state):  # It makes its state as it first updates a weight.
                self._sizes[-key] = len(optimizer.state)
                self._resize(key, sum(map(nests.size_in_bytes, nests.leaves(list(optimizer.state.values())))))
        changed = self.changed_keys()
        self._trains = self._trains or bool(self.optimizers) or not self.weights.isdisjoint(changed)

    def _resize(self, key: int, size: int) -> None:
        self.size_in_bytes += size - self._sizes.pop(key, 0)
        self._sizes.update({key: size} if size else {})

    # Reading and writing.

    def changed_keys(self) -> list[int]:
        """Since it was last asked."""
        changed = []
        for key, slot in list(self.slots.items()):
            if (tensor := slot.tensor()) is None:
                if slot.holder() is None:
                    self._drop(key)
            elif (version := _version_of(tensor)) != slot.version:
                slot.version = version
                self._keys[id(tensor)] = key
                changed.append(key)
        if len(self._keys) > 2 * len(self.slots):
            self._keys = {id(tensor): key for key, tensor in self.tensors()}
        for key, optimizer in self.live_optimizers().items():
            if self.optimizers[key].version != id(optimizer.state):
                self.optimizers[key].version = id(optimizer.state)
                changed.append(key)
        return changed

    def let_go_of(self, tensor: Any) -> None:
        """It is found again when it is next updated."""
        if (key := self.key_of(tensor)) is not None and self.slots[key].attribute is None:
            self._drop(key)

    def _drop(self, key: int) -> None:
        del self.slots[key]
        self.weights.discard(key)
        self._resize(key, 0)

    def changes_from_outside(self) -> Values:
        changed = self.changed_keys()
        return self.read(changed) if changed and self.fits else {}

    def read(self, keys: Iterable[int] | None = None) -> Values:
        return self._read(keys, nests.copy_of)

    def snapshot(self) -> Values:
        return self._read(None, nests.copy_on_host)

    def stored(self, values: Values) -> Values:
        return {key: nests.mapped(one, nests.on_host) for key, one in values.items()}

    def _read(self, keys: Iterable[int] | None, copy: Callable[[Any], Any]) -> Values:
        values, optimizers = Values(), self.live_optimizers()
        with internals.unseen():
            for key in (*self.slots, *optimizers, _GRADIENTS) if keys is None else keys:
                if key in self.slots:
                    values[key] = None if (tensor := self.slots[key].tensor()) is None else copy(tensor)
                elif key in optimizers:
                    own = enumerate(map(optimizers[key].state.get, weights_of(optimizers[key])))
                    values[key] = nests.mapped({place: one for place, one in own if one}, copy)
                elif key == _GRADIENTS:
                    values[key] = self._leftovers(copy)
        return values

    def _leftovers(self, copy: Callable[[Any], Any]) -> _Leftovers:
        weights = {key: one for key, one in self.tensors() if key in self.weights}
        gradients = {key: one.grad for key, one in weights.items() if self.keeps_gradients and one.grad is not None}
        return _Leftovers(nests.mapped(gradients, copy), {key: one.requires_grad for key, one in weights.items()})

    def assign(self, values: Values) -> None:
        optimizers = self.live_optimizers()
        with internals.unseen():
            for key, value in values.items():
                if key in self.slots:
                    self._assign(self.slots[key], value)
                elif key in optimizers:
                    weights, state = weights_of(optimizers[key]), optimizers[key].state
                    state.clear()
                    state.update({weights[place]: nests.mapped(one, self._restored) for place, one in value.items()})
            if (leftovers := values.get(_GRADIENTS)) is not None:
                for key, weight in ((key, one) for key, one in self.tensors() if key in self.weights):
                    gradient = leftovers.gradients.get(key)
                    weight.grad = None if gradient is None else gradient.to(weight, copy=True)
                    weight.requires_grad_(leftovers.requires_grad.get(key, weight.requires_grad))
                for scaler in self.scalers:
                    private_apis.forget_checks(scaler)
        self.changed_keys()
        if (session := hooks.listening()) is not None:
            session.tell_of_writes(self.slots[key].tensor() for key in values if key in self.slots)

    def _assign(self, slot: Slot, kept: Any) -> None:
        holder, tensor = slot.holder(), slot.tensor()
        value = widened(kept) if kept is not None and self.is_widened else kept
        if tensor is not None and value is not None and (tensor.dtype, tensor.shape) == (value.dtype, value.shape):
            tensor.detach().copy_(value)
        elif holder is not None and slot.attribute is not None:
            setattr(holder, slot.attribute, None if value is None else self._restored(kept))
        elif tensor is not None and value is not None:
            tensor.grad, tensor.data = None, value.to(tensor.device, copy=True)
        if tensor is not None and variables.is_known(tensor) and (variable := variables.variable_of(tensor)):
            variable.value = None  # The recorder did not see this.

    def _restored(self, kept: Any) -> Any:
        tensor = nests.copy_at_home(kept)
        return widened(tensor) if self.is_widened else tensor


_states: weakref.WeakSet[TrainingState] = weakref.WeakSet()


def _swap(original: Callable[..., None], *tensors: Any) -> None:
    """PyTorch refuses to swap a tensor that has a weak reference."""
    for state, tensor in itertools.product(list(_states), tensors):
        state.let_go_of(tensor)
    original(*tensors)


Patch(torch.utils, "swap_tensors", _swap).apply()


@dataclass(slots=True)
class _Leftovers:
    gradients: dict[int, Any]
    requires_grad: dict[int, bool]


def weights_of(optimizer: Any) -> list[Any]:
    return [weight for group in optimizer.param_groups for weight in group["params"]]


def widened(tensor: Any) -> Any:
    return tensor.float() if tensor.dtype in FLOATS and tensor.itemsize < 4 else tensor


def _version_of(tensor: Any) -> object:
    return internals.version_of(tensor), id(tensor), tensor.dtype
