"""A call of `local` as plain data. Its spans lie along several axes, and it has no keys."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from typing import Any, Self, cast

from ordstat._containers.container import Container
from ordstat._core.errors import bad_type, bad_value
from ordstat._engines.local.tiles import count_cells
from ordstat._inputs.arguments import check_threads, read_policy
from ordstat._query.call import Call, Layout
from ordstat._spans.local.options import (
    is_sequence,
    one_for_each,
    read_edges,
    read_footprint,
    read_widths,
    windows_on,
)
from ordstat._spans.local.windows import LocalWindows
from ordstat._spans.windows.window_set import RowWindow
from ordstat._statistics.statistic import Question


@dataclass(slots=True)
class LocalCall(Call):
    name = "local"
    size: Any
    footprint: Any
    edges: Any
    cval: Any

    def named_axes(self) -> tuple[Any, ...] | None:
        """The axes as the caller named them, by `axis` or by the size or footprint; else None."""
        if (self.size is None) == (self.footprint is None):
            raise bad_type("give either a size or a footprint", "size", "footprint")
        is_dict = isinstance(self.size, Mapping)
        implied = tuple(self.size) if is_dict else self._footprint_dimensions()
        if self.axis is None:
            return implied
        given = tuple(self.axis) if is_sequence(self.axis) else (self.axis,)
        if implied is not None and set(implied) != set(given):
            name = "size" if is_dict else "footprint"
            message = f"{name} names the axes {implied}, so leave out axis={self.axis!r}"
            raise bad_value(message, name, "axis")
        return given

    def depends_on_order(self) -> bool:
        """Whether an argument has an entry for each axis, and does not name them."""
        return self.footprint is not None or any(map(is_sequence, (self.size, self.edges)))

    def _footprint_dimensions(self) -> tuple[Any, ...] | None:
        """Those of a DataArray, unless xarray has merely numbered them."""
        dims = tuple(getattr(self.footprint, "dims", ()))
        return None if dims == tuple(f"dim_{i}" for i in range(len(dims))) else dims

    def lay_out(self, container: Container) -> Layout:
        container, named = container.as_grid(), self.named_axes()
        shape = container.shape()
        axes = list(range(len(shape)) if named is None else map(container.axis_number, named))
        if not axes or len(set(axes)) < len(axes):
            raise bad_value(f"the axes {named} must be at least one, and none twice", "axis")

        footprint, size, edges = self.footprint, self.size, self.edges
        if footprint is None:
            size = [size[each] for each in named or ()] if isinstance(size, Mapping) else size
            widths = read_widths(size, len(axes))
            settings = {"size": tuple(widths)}
        else:
            footprint = (
                footprint.transpose(*named or ()) if self._footprint_dimensions() else footprint
            )
            footprint = read_footprint(footprint, len(axes))
            widths = list(footprint.shape)
            settings = {"footprint": footprint.shape}
        if isinstance(edges, Mapping):
            by_number = {container.axis_number(axis): word for axis, word in edges.items()}
            if len(by_number) < len(edges) or not by_number.keys() <= set(axes):
                message = f"edges={edges!r} must name only axes that the windows lie along, once"
                raise bad_value(message, "edges")
            edges = [by_number.get(axis, "shrink") for axis in axes]

        policy = read_policy(1 if self.min_count is None else self.min_count, self.nan_policy)
        if policy.min_count > (cells := count_cells(widths, footprint)):
            message = f"min_count={self.min_count} can never be met by a window of {cells} cells"
            raise bad_value(message, "min_count")
        words, threads = read_edges(edges, len(axes)), check_threads(self.threads)
        spans = windows_on(shape, axes, list(map(RowWindow.centred, widths)), words, footprint)
        shown = {"axis": tuple(map(container.name_of_axis, axes)), "min_count": policy.min_count}
        return Layout(
            container, spans, 0, policy, threads, settings | shown, spans.holds_own_cell()
        )

    def along(self, dims: tuple[Any, ...], own: tuple[Any, ...]) -> Self:
        """For values that have only their `own` among the dimensions that the call lies along."""

        def for_own(given: Any, name: str, default: Any) -> list[Any]:
            if not isinstance(given, Mapping):
                given = dict(zip(dims, one_for_each(given, name, len(dims)), strict=True))
            if not given.keys() <= set(dims):
                raise bad_value(f"{name}={given!r} must name only the dimensions {dims}", name)
            return [given.get(dim, default) for dim in own]

        if self.footprint is not None and own != dims:
            raise ValueError(f"the footprint lies along {dims}, and the values only along {own}")
        size = None if self.size is None else for_own(self.size, "size", 1)
        return replace(self, axis=own, size=size, edges=for_own(self.edges, "edges", "shrink"))

    def plain_arguments(self) -> tuple[Any, ...] | None:
        for given in (
            self.size,
            self.axis,
        ):  # a cache tells 1 from 1.0 and True, but not in a tuple
            if type(given) is tuple and {*map(type, given)} != {int}:
                return None
        has_data = not (self.footprint is self.fill_value is None and type(self.cval) is int)
        return None if has_data else _FIELDS(self)

    def lay_out_picked(self, layout: Layout, names: Any) -> Layout:
        if any(each > 1 for each in cast("LocalWindows", layout.spans).widths[1:]):
            raise ValueError(
                f"these windows reach across columns, so [{names!r}] is unclear: pick the columns "
                "of the frame, to filter only those, or else of the answers"
            )
        return self.lay_out(layout.container.pick(names))

    def answers_rows(self, question: Question) -> bool:
        return True


_FIELDS = attrgetter(*(field.name for field in fields(LocalCall)))
