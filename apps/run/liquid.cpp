#include "run/liquid.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include <lanewise/Formats/checkpoint.hpp>

#include "run/initial_state.hpp"

namespace lanewise::app {
namespace {

void read_species(const InputValue& tables, const Units& units, Liquid& liquid) {
  for (const auto& [name, species] : tables.named_tables()) {
    if (name.empty() || !std::ranges::all_of(name, [](unsigned char letter) { return std::isgraph(letter) != 0; })) {
      species.fail("needs a name in ASCII without spaces, to label its atoms in the trajectory");
    }
    const auto defaults_to_one = [&](const InputValue& value) { return !value && units.reduced(); };
    const InputValue mass = species["mass"];
    const InputValue sigma = species["sigma"];
    const InputValue epsilon = species["epsilon"];
    liquid.species.push_back(name);
    liquid.masses.push_back(defaults_to_one(mass) ? 1 : mass.positive());
    liquid.potential.species.push_back({.sigma = defaults_to_one(sigma) ? 1 : sigma.positive(),
                                        .epsilon = defaults_to_one(epsilon) ? 1 : epsilon.non_negative()});
  }
  if (liquid.species.empty()) tables.fail("needs at least one [species.NAME] table");
  if (std::ssize(liquid.species) > max_species)
    tables.fail("has more than the limit of " + std::to_string(max_species) + " tables");
}

void read_pair(const InputValue& table, std::set<std::vector<int>>& given, Liquid& liquid) {
  const InputValue names = table["species"];
  std::vector<int> types;
  for (const InputValue& name : names.elements()) types.push_back(type_named(name.text(), liquid.species, names));
  if (types.size() != 2) names.fail("must name two species");
  std::ranges::sort(types);
  if (!given.insert(types).second) names.fail("repeats an earlier pair");
  liquid.potential.pairs.push_back(
      {types[0], types[1], {.sigma = table["sigma"].positive(), .epsilon = table["epsilon"].non_negative()}});
}

void read_potential(const InputValue& table, Liquid& liquid) {
  liquid.potential.cutoff = table["cutoff"].positive();
  if (const InputValue form = table["form"]) liquid.potential.form = form.choice(cutoff_forms);
  if (const InputValue mixing = table["mixing"]) liquid.potential.mixing = mixing.choice(mixing_rules);
  if (const InputValue pairs = table["pairs"]) {
    std::set<std::vector<int>> given;
    for (const InputValue& pair : pairs.elements()) read_pair(pair, given, liquid);
  }
  liquid.potential.validate();
}

std::optional<TailCorrection> read_tail(const InputValue& wanted, const Liquid& liquid, const Cell& cell) {
  if (!wanted || !wanted.boolean()) return std::nullopt;
  if (liquid.potential.form != CutoffForm::truncated) {
    wanted.fail("needs form = \"truncated\": it does not undo the shift inside the cutoff");
  }
  if (!cell.fully_periodic()) wanted.fail("needs a cell that is periodic on all axes");
  return tail_correction(liquid.potential, liquid.types, cell);
}

}  // namespace

Liquid read_liquid(const InputValue& file, Input& input) {
  const InputValue potential = file["potential"];
  for (const InputValue& key : {potential["ewald_tolerance"], potential["constraints"], potential["hydrogen_mass"]}) {
    key.refuse_if_given(with_topology);
  }
  Liquid liquid;
  read_species(file["species"], input.units, liquid);
  read_potential(potential, liquid);
  read_initial_state(file, input, liquid);
  liquid.tail = read_tail(potential["tail_correction"], liquid, input.start.cell);
  input.fingerprint = fingerprint(System{.types = liquid.types, .masses = liquid.masses});
  return liquid;
}

}  // namespace lanewise::app
