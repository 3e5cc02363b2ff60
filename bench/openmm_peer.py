"""Runs one job of the `pme` suites in OpenMM. lanewise-bench holds a copy of this file, and starts it.

It prepares the run, prints the potential energy at the start, and waits for the file `go` beside the restart. Then it
prints a line for each sample: seconds, potential and kinetic energy in kcal/mol, kelvin, and cubic Angstrom.
"""

import argparse
import gzip
import itertools
import math
import os
import time
from pathlib import Path

import numpy as np
import openmm
from openmm import app, unit

CUTOFF = 9 * unit.angstrom
EWALD_TOLERANCE = 5e-4
TEMPERATURE = 300 * unit.kelvin


def water_system(molecules: int) -> openmm.System:
    """Rigid TIP3P, built directly because a prmtop of a million atoms takes minutes to read."""
    bond = 0.09572
    span = 2 * bond * math.sin(math.radians(104.52) / 2)
    system = openmm.System()
    pairs = openmm.NonbondedForce()
    for oxygen in range(0, 3 * molecules, 3):
        for mass, charge, epsilon in (15.9994, -0.834, 0.635968), (1.008, 0.417, 0.0), (1.008, 0.417, 0.0):
            system.addParticle(mass)
            pairs.addParticle(charge, 0.315075, epsilon)
        for first, second, length in (0, 1, bond), (0, 2, bond), (1, 2, span):
            system.addConstraint(oxygen + first, oxygen + second, length)
            pairs.addException(oxygen + first, oxygen + second, 0.0, 1.0, 0.0)
    pairs.setNonbondedMethod(openmm.NonbondedForce.PME)
    pairs.setCutoffDistance(CUTOFF)
    pairs.setEwaldErrorTolerance(EWALD_TOLERANCE)
    system.addForce(pairs)
    return system


def amber_system(gzipped: Path, folder: Path) -> openmm.System:
    plain = folder / "prmtop"
    plain.write_bytes(gzip.decompress(gzipped.read_bytes()))
    return app.AmberPrmtopFile(str(plain)).createSystem(
        nonbondedMethod=app.PME,
        nonbondedCutoff=CUTOFF,
        ewaldErrorTolerance=EWALD_TOLERANCE,
        constraints=app.HBonds,
        removeCMMotion=False,
    )


def make_context(job: argparse.Namespace) -> openmm.Context:
    restart = app.AmberInpcrdFile(str(job.restart))
    box = np.array([vector.value_in_unit(unit.nanometer) for vector in restart.boxVectors])
    shifts = np.array(list(itertools.product(range(job.copies), repeat=3))) @ box
    positions = (shifts[:, None] + np.array(restart.positions.value_in_unit(unit.nanometer))).reshape(-1, 3)
    velocities = np.tile(restart.velocities.value_in_unit(unit.nanometer / unit.picosecond), (len(shifts), 1))

    system = amber_system(job.prmtop, job.restart.parent) if job.prmtop else water_system(len(positions) // 3)
    system.setDefaultPeriodicBoxVectors(*(job.copies * box))
    for force in system.getForces():
        if isinstance(force, openmm.NonbondedForce):
            force.setUseDispersionCorrection(job.ensemble == "npt")
    if job.ensemble == "npt":
        system.addForce(openmm.MonteCarloBarostat(1 * unit.bar, TEMPERATURE, 25))
    step = job.time_step * unit.femtosecond
    if job.ensemble == "nve":
        integrator = openmm.VerletIntegrator(step)
    else:
        integrator = openmm.LangevinMiddleIntegrator(TEMPERATURE, 1 / unit.picosecond, step)
    on_gpu = {"Precision": "mixed", "UseBlockingSync": "false"}
    properties = {"Threads": str(job.threads)} if job.platform == "cpu" else on_gpu
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(job.platform.upper()), properties)
    context.setPositions(positions)
    context.setVelocities(velocities)
    return context


def take_sample(context: openmm.Context, steps: int, freedoms: int, minimizes: bool = False) -> tuple[float, ...]:
    start = time.perf_counter()
    if minimizes:
        openmm.LocalEnergyMinimizer.minimize(context, maxIterations=steps)
    else:
        context.getIntegrator().step(steps)
    state = context.getState(getEnergy=True)
    return (
        time.perf_counter() - start,
        state.getPotentialEnergy().value_in_unit(unit.kilocalorie_per_mole),
        state.getKineticEnergy().value_in_unit(unit.kilocalorie_per_mole),
        (2 * state.getKineticEnergy() / (freedoms * unit.MOLAR_GAS_CONSTANT_R)).value_in_unit(unit.kelvin),
        state.getPeriodicBoxVolume().value_in_unit(unit.angstrom**3),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("restart", type=Path)
    parser.add_argument("--prmtop", type=Path, help="gzipped; without it, the atoms are water")
    parser.add_argument("--platform", choices=["cpu", "cuda", "hip"], required=True)
    parser.add_argument("--ensemble", choices=["nve", "nvt", "npt", "minimum"], required=True)
    parser.add_argument("--time-step", type=float, required=True, help="in fs")
    for count in "--copies", "--threads", "--settling", "--samples", "--interval":
        parser.add_argument(count, type=int, required=True)
    job = parser.parse_args()
    os.environ["OPENMM_CPU_THREADS"] = str(job.threads)  # for its PME plugin
    parent = os.getppid()

    context = make_context(job)
    system = context.getSystem()
    freedoms = 3 * system.getNumParticles() - system.getNumConstraints() - (3 if job.ensemble == "nve" else 0)
    first_energy = take_sample(context, 0, freedoms)[1]
    take_sample(context, job.settling, freedoms, job.ensemble == "minimum")
    print(first_energy, flush=True)
    while not job.restart.with_name("go").exists():
        if not job.restart.exists() or os.getppid() != parent:
            return
        time.sleep(0.02)
    for _ in range(job.samples):
        print(*take_sample(context, job.interval, freedoms, job.ensemble == "minimum"))


if __name__ == "__main__":
    main()
