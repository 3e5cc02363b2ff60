#include <algorithm>
#include <cmath>
#include <numeric>

#include <lanewise/Formats/crystallography.hpp>
#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/prmtop.hpp>
#include <lanewise/Formats/prmtop_atoms.hpp>
#include <lanewise/Formats/prmtop_sections.hpp>

namespace lanewise {
namespace formats {
namespace {

/// Amber stores charges times this, its square root of the Coulomb constant.
constexpr double charge_unit = 18.2223;
constexpr double default_coulomb14_divisor = 1.2;
constexpr double default_lj14_divisor = 2;

/// Places in POINTERS, under Amber's own names.
enum Pointer {
  natom = 0,
  ntypes = 1,
  nbonh = 2,
  ntheth = 4,
  nphih = 6,
  nparm = 9,
  nnb = 10,
  nres = 11,
  nbona = 12,
  ntheta = 13,
  nphia = 14,
  numbnd = 15,
  numang = 16,
  nptra = 17,
  nphb = 19,
  ifpert = 20,
  ifbox = 27,
  ifcap = 29,
  ncopy = 31,
};

/// The place, from 0, of an entry that a section counts from 1.
int place(int number, std::size_t count, std::string_view flag) {
  if (number < 1 || static_cast<std::size_t>(number) > count)
    refuse("%FLAG {} has the index {}, outside 1 to {}", flag, number, count);
  return number - 1;
}

class Builder {
 public:
  explicit Builder(const PrmtopSections& sections) : sections_{sections}, pointers_{sections.integers("POINTERS")} {}

  Prmtop build() {
    check_pointers();
    read_atoms();
    read_residues();
    read_lennard_jones();
    read_bonds_and_angles();
    read_dihedrals();
    read_cmaps();
    read_exclusions();
    infer_elements(prmtop_);
    place_extra_points(prmtop_);
    topology_.validate();
    prmtop_.periodic = count(ifbox) > 0;
    return std::move(prmtop_);
  }

 private:
  /// Old files end before the last pointers.
  [[nodiscard]] std::size_t count(Pointer pointer) const {
    return pointer < std::ssize(pointers_) ? pointers_[pointer] : 0;
  }

  [[nodiscard]] std::span<const double> reals(std::string_view flag, Pointer size) const {
    return sections_.reals(flag, count(size));
  }

  void check_pointers() const {
    if (pointers_.size() <= ifcap) refuse("%FLAG POINTERS has {} values, but needs {}", pointers_.size(), ifcap + 1);
    if (std::ranges::min(pointers_) < 0) refuse("%FLAG POINTERS has a negative value");
    if (count(natom) == 0) refuse("the file has no atoms");
    if (count(ntypes) > max_atom_types)
      refuse("the count of Lennard-Jones types {} is above the limit of {}", count(ntypes), max_atom_types);
    if (count(ifpert) > 0) refuse("a perturbation (IFPERT) is not supported");
    if (count(ifcap) > 0) refuse("a solvent cap (IFCAP) is not supported");
    if (count(nparm) == 1) refuse("locally enhanced sampling (LES) is not supported");
    if (count(ncopy) > 1) refuse("path-integral copies (NCOPY) are not supported");
  }

  void read_atoms() {
    const std::size_t atoms = count(natom);
    const auto names = sections_.names("ATOM_NAME", atoms);
    prmtop_.atom_names.assign(names.begin(), names.end());
    for (const double charge : reals("CHARGE", natom)) topology_.charges.push_back(charge / charge_unit);
    for (const int type : sections_.integers("ATOM_TYPE_INDEX", atoms))
      topology_.types.push_back(place(type, count(ntypes), "ATOM_TYPE_INDEX"));
    const auto masses = reals("MASS", natom);
    topology_.masses.assign(masses.begin(), masses.end());
    if (sections_.has("AMBER_ATOM_TYPE")) {
      // Amber takes this type for an extra point whatever its mass.
      const auto types = sections_.names("AMBER_ATOM_TYPE", atoms);
      for (std::size_t atom = 0; atom < atoms; ++atom) {
        if (types[atom] == "EP") topology_.masses[atom] = 0;
      }
    }
    topology_.atomic_numbers.resize(atoms);
    if (sections_.has("ATOMIC_NUMBER")) {
      const auto numbers = sections_.integers("ATOMIC_NUMBER", atoms);
      for (std::size_t atom = 0; atom < atoms; ++atom) {
        const bool is_element = numbers[atom] > 0 && numbers[atom] <= max_atomic_number && topology_.masses[atom] > 0;
        if (is_element) topology_.atomic_numbers[atom] = numbers[atom];
      }
    }
  }

  void read_residues() {
    const auto names = sections_.names("RESIDUE_LABEL", count(nres));
    prmtop_.residue_names.assign(names.begin(), names.end());
    const auto firsts = sections_.integers("RESIDUE_POINTER", count(nres));
    if (firsts.empty() || firsts[0] != 1 || !std::ranges::is_sorted(firsts))
      refuse("%FLAG RESIDUE_POINTER does not rise from 1");
    for (std::size_t next = 1; next <= firsts.size(); ++next) {
      const std::size_t end =
          next < firsts.size() ? place(firsts[next], count(natom), "RESIDUE_POINTER") : count(natom);
      prmtop_.residues.resize(end, static_cast<int>(next - 1));
    }
  }

  void read_lennard_jones() {
    const std::size_t types = count(ntypes);
    const auto repulsions = sections_.reals("LENNARD_JONES_ACOEF", types * (types + 1) / 2);
    const auto attractions = sections_.reals("LENNARD_JONES_BCOEF", repulsions.size());
    topology_.type_count = static_cast<int>(types);
    constexpr std::string_view flag = "NONBONDED_PARM_INDEX";
    for (const int index : sections_.integers(flag, types * types)) {
      if (index >= 0) {
        const int entry = place(index, repulsions.size(), flag);
        topology_.lennard_jones.push_back({repulsions[entry], attractions[entry]});
        continue;
      }
      // LEaP marks the O-H pairs of water as 10-12 terms whose coefficients are zero.
      const int entry = place(-index, count(nphb), flag);
      if (reals("HBOND_ACOEF", nphb)[entry] != 0 || reals("HBOND_BCOEF", nphb)[entry] != 0)
        refuse("the 10-12 hydrogen-bond term (HBOND_ACOEF, HBOND_BCOEF) is not supported");
      topology_.lennard_jones.push_back({0, 0});
    }
  }

  /// Calls `add(atoms, parameters, record)` for the terms with and without hydrogen. A record holds three times each
  /// atom's number, with a sign that dihedrals use as a mark, and then the index of its parameters.
  template <std::size_t Atoms, class Add>
  void read_terms(std::string_view kind, Pointer with_hydrogen, Pointer without, Pointer parameters, Add add) const {
    for (const Pointer terms : {with_hydrogen, without}) {
      const std::string flag = fmt::format("{}_{}_HYDROGEN", kind, terms == without ? "WITHOUT" : "INC");
      for (auto record = sections_.integers(flag, count(terms) * (Atoms + 1)); !record.empty();
           record = record.subspan(Atoms + 1)) {
        std::array<int, Atoms> atoms{};
        for (std::size_t slot = 0; slot < Atoms; ++slot) {
          const int offset = Atoms == 4 && slot >= 2 ? std::abs(record[slot]) : record[slot];
          if (offset < 0 || offset % 3 != 0 || offset / 3 >= topology_.atoms())
            refuse("%FLAG {} has the offset {}, which is no atom's", flag, record[slot]);
          atoms[slot] = offset / 3;
        }
        add(atoms, place(record[Atoms], count(parameters), flag), record);
      }
    }
  }

  void read_bonds_and_angles() {
    auto stiffnesses = reals("BOND_FORCE_CONSTANT", numbnd);
    const auto lengths = reals("BOND_EQUIL_VALUE", numbnd);
    read_terms<2>("BONDS", nbonh, nbona, numbnd, [&](auto atoms, int entry, auto) {
      topology_.bonds.push_back({atoms, stiffnesses[entry], lengths[entry]});
    });
    stiffnesses = reals("ANGLE_FORCE_CONSTANT", numang);
    const auto angles = reals("ANGLE_EQUIL_VALUE", numang);
    read_terms<3>("ANGLES", ntheth, ntheta, numang, [&](auto atoms, int entry, auto) {
      topology_.angles.push_back({atoms, stiffnesses[entry], angles[entry]});
    });
  }

  [[nodiscard]] double scale(std::string_view flag, int entry, double default_divisor) const {
    const double divisor = sections_.has(flag) ? reals(flag, nptra)[entry] : default_divisor;
    if (divisor == 0) refuse("%FLAG {} divides the 1-4 terms of dihedral type {} by zero", flag, entry + 1);
    return 1 / divisor;
  }

  void read_dihedrals() {
    const auto barriers = reals("DIHEDRAL_FORCE_CONSTANT", nptra);
    const auto periodicities = reals("DIHEDRAL_PERIODICITY", nptra);
    const auto phases = reals("DIHEDRAL_PHASE", nptra);
    std::vector<ScaledPair>& pairs = topology_.scaled_pairs;
    read_terms<4>("DIHEDRALS", nphih, nphia, nptra, [&](auto atoms, int entry, auto record) {
      const double turns = std::abs(periodicities[entry]);  // A minus sign only says that another term follows.
      if (turns > 1e6 || std::abs(turns - std::round(turns)) > 1e-3)
        refuse("a dihedral of periodicity {} is not supported", turns);
      topology_.dihedrals.push_back({atoms, static_cast<int>(std::lround(turns)), barriers[entry], phases[entry]});
      if (record[2] < 0 || record[3] < 0) return;
      pairs.push_back({ordered({atoms[0], atoms[3]}), scale("SCEE_SCALE_FACTOR", entry, default_coulomb14_divisor),
                       scale("SCNB_SCALE_FACTOR", entry, default_lj14_divisor)});
    });
    std::ranges::stable_sort(pairs, {}, &ScaledPair::atoms);
    pairs.erase(std::ranges::unique(pairs, {}, &ScaledPair::atoms).begin(), pairs.end());
  }

  void read_cmaps() {
    if (!sections_.has("CMAP_COUNT") && !sections_.has("CMAP_INDEX") && !sections_.has("CMAP_RESOLUTION")) return;
    const auto counts = sections_.integers("CMAP_COUNT", 2);
    if (std::ranges::min(counts) < 0) refuse("%FLAG CMAP_COUNT has a negative value");
    std::vector<CmapGrid>& grids = topology_.cmap_grids;
    for (const int size : sections_.integers("CMAP_RESOLUTION", counts[1])) {
      const auto energies =
          sections_.reals(fmt::format("CMAP_PARAMETER_{:02}", grids.size() + 1), std::int64_t{size} * size);
      grids.push_back({size, {energies.begin(), energies.end()}});
    }
    constexpr std::size_t width = 6;
    for (auto record = sections_.integers("CMAP_INDEX", width * counts[0]); !record.empty();
         record = record.subspan(width)) {
      Cmap& cmap = topology_.cmaps.emplace_back(Cmap{.grid = place(record[width - 1], grids.size(), "CMAP_INDEX")});
      for (std::size_t slot = 0; slot < cmap.atoms.size(); ++slot)
        cmap.atoms[slot] = place(record[slot], count(natom), "CMAP_INDEX");
    }
  }

  void read_exclusions() {
    std::vector<std::array<int, 2>>& pairs = topology_.exclusions;
    const auto counts = sections_.integers("NUMBER_EXCLUDED_ATOMS", count(natom));
    auto partners = sections_.integers("EXCLUDED_ATOMS_LIST", count(nnb));
    if (std::ranges::min(counts) < 0 ||
        std::reduce(counts.begin(), counts.end(), std::int64_t{0}) != std::ssize(partners))
      refuse("%FLAG NUMBER_EXCLUDED_ATOMS does not add up to the {} entries of the list", partners.size());
    for (int atom = 0; atom < topology_.atoms(); partners = partners.subspan(counts[atom++])) {
      for (const int partner : partners.first(counts[atom])) {
        if (partner != 0) pairs.push_back(ordered({atom, place(partner, count(natom), "EXCLUDED_ATOMS_LIST")}));
      }
    }
    for (const ScaledPair& pair : topology_.scaled_pairs) pairs.push_back(pair.atoms);
    std::ranges::sort(pairs);
    pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  }

  const PrmtopSections& sections_;
  std::span<const int> pointers_;
  Prmtop prmtop_;
  Topology& topology_ = prmtop_.topology;
};

}  // namespace
}  // namespace formats

Prmtop read_prmtop(const std::filesystem::path& path) {
  std::optional<formats::LineReader> lines;
  try {
    const formats::PrmtopSections sections{lines.emplace(path)};
    return formats::Builder{sections}.build();
  } catch (const InvalidInput& error) {
    formats::refuse_at(path, lines, error);
  }
}

}  // namespace lanewise
