import lanewise
import numpy as np
import pytest
from reference import system

ase = pytest.importorskip("ase")
ase_lists = pytest.importorskip("ase.neighborlist")


def structures():
    for seed, (atoms, edge, pbc) in enumerate([(30, 7, True), (3, 2, True), (25, 6, [1, 0, 1]), (1, 9, True)]):
        positions, cell = system(seed, atoms, edge)
        yield ase.Atoms(np.resize([1, 6, 8], atoms), positions, cell=cell, pbc=pbc)
    yield ase.Atoms("C4H4", system(5, 8, 2)[0])
    yield ase.Atoms("CH", [[0, 0, 0], [0.3, 0.4, 0.2]], cell=[2.3, 2.9, 0], pbc=True)
    yield ase.Atoms()


CUTOFFS = {
    "one": lambda atoms: 3.1,
    "zero": lambda atoms: 0,
    "pairs": lambda atoms: {("H", "C"): 2.5, (6, 6): 3.2, (8, "H"): 1.9, ("C", 1): 2.7, ("Fe", "H"): 4.0},
    "absent pairs": lambda atoms: {("Fe", "Fe"): 3.0},
    "natural radii": lambda atoms: ase_lists.natural_cutoffs(atoms, 2.1),
    "any radii": lambda atoms: np.random.default_rng(1).uniform(-0.3, 2, len(atoms)),
}


@pytest.mark.parametrize("self_interaction", [False, True])
@pytest.mark.parametrize("cutoff", CUTOFFS)
def test_the_same_arrays_as_ase(cutoff, self_interaction):
    for atoms in structures():
        arguments = "ijSdD", atoms, CUTOFFS[cutoff](atoms), self_interaction
        ours, theirs = lanewise.ase.neighbor_list(*arguments), ase_lists.neighbor_list(*arguments)
        assert (np.diff(ours[0]) >= 0).all()
        our_order, their_order = (np.lexsort([*found[2].T, found[1], found[0]]) for found in (ours, theirs))
        for our, their in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(our[our_order], their[their_order], atol=1e-12, strict=True)


def test_quantities_come_in_the_order_asked_for_and_one_comes_alone():
    atoms = next(structures())
    i, d = lanewise.ase.neighbor_list("id", atoms, 3)
    np.testing.assert_array_equal(lanewise.ase.neighbor_list("di", atoms, 3), (d, i))
    np.testing.assert_array_equal(lanewise.ase.neighbor_list("d", atoms, 3), d)


def test_refusals():
    with pytest.raises(ValueError, match="unsupported quantity 'x'"):
        lanewise.ase.neighbor_list("ix", ase.Atoms("H"), 3)
    with pytest.raises(ValueError, match="there are 1 atoms"):
        lanewise.ase.neighbor_list("i", ase.Atoms("H"), [1, 2])
