"""The compiled module. An array is anything that speaks DLPack, contiguous and of the right type already."""

import enum
from typing import Any

version: str
platforms: tuple[str, ...]

class Export(enum.Enum):
    numpy = 0
    capsule = 1
    object = 2

class Search:
    def __init__(
        self,
        cutoff: float,
        type_cutoffs: bytes,
        skin: float,
        half: bool,
        layout: str,
        order: str,
        nearest: int,
        shifts: bool,
        vectors: bool,
        distances: bool,
        exclusions: bytes,
        /,
    ) -> None: ...
    def update(
        self,
        stream: int,
        form: Export,
        positions: object,
        cell: object,
        pbc: object,
        periodic: bool,
        offsets: object,
        types: object,
        queries: object,
        query_offsets: object,
        query_types: object,
        independent: bool,
        waits: bool,
    ) -> tuple[tuple[Any, ...], int]: ...
    @property
    def searches(self) -> int: ...
    @property
    def seconds(self) -> float: ...

def sort(
    stream: int,
    form: Export,
    keys: object,
    values: object,
    index_bytes: int,
    descending: bool,
    stable: bool,
    begin_bit: int,
    end_bit: int | None,
    offsets: object,
    begins: object,
    ends: object,
    counts: object,
    waits: bool,
) -> tuple[Any, ...]: ...
def set_cpu_threads(threads: int, /) -> None: ...
def release_workspaces() -> None: ...
