"""PyTorch's derivatives of a list's vectors and distances. They are made of its own operations, and so have theirs."""

from typing import Any

import torch

from . import _native
from ._arguments import Array, Call
from ._neighbors import Inputs, Neighbors, Options, search


def _sum_by(index: Array, terms: Array, size: int) -> Array:
    return terms.new_zeros((size, *terms.shape[1:])).index_add(0, index, terms)


def _cell_gradient(cell: Array, row_offsets: Array, rows: Array, shifts: Array, pull: Array) -> Array:
    terms = shifts.to(pull.dtype).unsqueeze(2) * pull.unsqueeze(1)
    if cell.ndim == 2 or len(cell) == 1:
        return terms.sum(0).reshape(cell.shape)
    # Row by row first, so that few terms meet at any one address.
    row_offsets = torch.as_tensor(row_offsets, device=pull.device).long()
    row_count = int(row_offsets[-1])
    systems = torch.repeat_interleave(row_offsets.diff(), output_size=row_count)
    return _sum_by(systems, _sum_by(rows, terms, row_count), len(cell))


class _Search(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(native: _native.Search, *inputs: Array) -> tuple[Array, ...]:
        found = search(native, Call(inputs[0], "positions"), inputs, True)
        return found.centers, found.neighbors, found.shifts, found.vectors, found.distances, found.counts, found.offsets

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Array, ...]) -> None:
        given = Inputs(*inputs[1:])
        ctx.atoms = len(given.positions)
        ctx.has_queries = given.queries is not None
        ctx.row_offsets = given.query_offsets if ctx.has_queries else given.offsets
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(*output[:-1], given.cell if isinstance(given.cell, torch.Tensor) else None)

    @staticmethod
    def backward(ctx: Any, *gradients: Array) -> tuple[Array, ...]:
        rows, neighbors, shifts, vectors, distances, counts, cell = ctx.saved_tensors
        pull, of_distances = gradients[3:5]  # `pull` is the derivative by each vector
        result = Inputs(*[None] * len(Inputs._fields))
        if of_distances is not None:
            # Padding and atoms at one place have no direction, and get 0.
            apart = distances > 0
            along = torch.where(apart, of_distances / torch.where(apart, distances, 1), 0).unsqueeze(-1) * vectors
            pull = along if pull is None else pull + along
        if pull is None:
            return None, *result

        if neighbors.ndim == 2:
            pull = torch.where((neighbors >= 0).unsqueeze(2), pull, 0).flatten(0, 1)
            rows = torch.arange(len(counts), device=pull.device).repeat_interleave(neighbors.shape[1])
            neighbors, shifts = neighbors.flatten().clamp(min=0), shifts.flatten(0, 1)
        elif rows is None:
            rows = torch.repeat_interleave(counts, output_size=len(neighbors))
        if ctx.atoms == 0:  # all is padding
            rows, neighbors, shifts, pull = rows[:0], neighbors[:0], shifts[:0], pull[:0]

        needs = Inputs(*ctx.needs_input_grad[1:])
        of_atoms, of_rows = _sum_by(neighbors, pull, ctx.atoms), -_sum_by(rows, pull, len(counts))
        if needs.positions:
            result = result._replace(positions=of_atoms if ctx.has_queries else of_atoms + of_rows)
        if needs.queries:
            result = result._replace(queries=of_rows)
        if needs.cell:
            result = result._replace(cell=_cell_gradient(cell, ctx.row_offsets, rows, shifts, pull))
        return None, *result


def search_with_gradients(native: _native.Search, options: Options, inputs: Inputs) -> Neighbors:
    """`native` has the `options`, and shifts and vectors as well."""
    centers, neighbors, shifts, vectors, distances, counts, offsets = _Search.apply(native, *inputs)
    shifts, vectors = shifts if options.shifts else None, vectors if options.vectors else None
    return Neighbors(centers, neighbors, shifts, vectors, distances, counts, offsets, 0)
