"""An object's repr is its properties, so a new class needs nothing here."""

from typing import Any

# A list cannot be a property. The first of these that an object has is shown too.
_LISTS = ("get_shape", "list_kernels", "get_signature", "get_tile")


def _field(name: str, value: Any) -> str:
    if value is True:
        return name
    if name.endswith(("address", "handle")) and value:
        return f"{name}={value:#x}"
    return f"{name}={value.get_ordinal() if name == 'device' else getattr(value, 'value_nick', value)}"


def _shown(it: Any) -> str:
    title = f"{it.__info__.get_namespace()}.{type(it).__name__}"
    if getattr(it.props, "closed", False):
        return f"<{title} closed>"
    lists = [name for name in _LISTS if hasattr(it, name)]
    values = {name.partition("_")[2]: getattr(it, name)() for name in lists[:1]}
    values |= {spec.name.replace("-", "_"): it.get_property(spec.name) for spec in it.props}
    shown = (pair for pair in values.items() if pair[0] != "context" and pair[1] is not None and pair[1] is not False)
    return f"<{title} {', '.join(_field(*pair) for pair in shown)}>"


def add_reprs(module: Any) -> None:
    for root in (module.Resource, module.Device, module.GraphNode, module.GreenContext, module.Program):
        root.__repr__ = _shown
    # Boxed values have no properties.
    module.MemOp.__repr__ = lambda it: f"<CudaGst.MemOp {it.get_operation().value_nick} at {it.get_address():#x}>"
    module.LaunchConfig.__repr__ = lambda it: f"<CudaGst.LaunchConfig grid {it.get_grid()}, block {it.get_block()}>"
