#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <utility>

#include <lanewise/Forces/topology.hpp>
#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/prmtop_sections.hpp>

namespace lanewise::formats {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::int64_t max_fields = 80;
constexpr std::int64_t max_field_width = 1024;

enum class Kind { unused, integers, reals, names };

bool among(std::string_view flag, std::initializer_list<std::string_view> flags) {
  return std::ranges::count(flags, flag) > 0;
}

Kind kind_of(std::string_view flag) {
  if (among(flag, {"ATOM_NAME", "RESIDUE_LABEL", "AMBER_ATOM_TYPE"})) return Kind::names;
  if (among(flag, {"POINTERS", "ATOMIC_NUMBER", "ATOM_TYPE_INDEX", "NUMBER_EXCLUDED_ATOMS", "EXCLUDED_ATOMS_LIST",
                   "NONBONDED_PARM_INDEX", "RESIDUE_POINTER", "BONDS_INC_HYDROGEN", "BONDS_WITHOUT_HYDROGEN",
                   "ANGLES_INC_HYDROGEN", "ANGLES_WITHOUT_HYDROGEN", "DIHEDRALS_INC_HYDROGEN",
                   "DIHEDRALS_WITHOUT_HYDROGEN", "CMAP_COUNT", "CMAP_RESOLUTION", "CMAP_INDEX"})) {
    return Kind::integers;
  }
  if (among(flag,
            {"CHARGE", "MASS", "BOND_FORCE_CONSTANT", "BOND_EQUIL_VALUE", "ANGLE_FORCE_CONSTANT", "ANGLE_EQUIL_VALUE",
             "DIHEDRAL_FORCE_CONSTANT", "DIHEDRAL_PERIODICITY", "DIHEDRAL_PHASE", "SCEE_SCALE_FACTOR",
             "SCNB_SCALE_FACTOR", "LENNARD_JONES_ACOEF", "LENNARD_JONES_BCOEF", "HBOND_ACOEF", "HBOND_BCOEF"}) ||
      flag.starts_with("CMAP_PARAMETER_")) {
    return Kind::reals;
  }
  return Kind::unused;
}

/// What an unused section holds, by a part of its flag, if that would change the forces. The first match counts.
std::optional<std::string_view> unimplemented_term(std::string_view flag) {
  constexpr std::string_view chamber = "a CHARMM (CHAMBER) topology";
  constexpr std::string_view polarisable = "a polarisable force field";
  constexpr std::string_view other = "an unknown force-field term";
  constexpr auto terms = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"CTITLE", chamber},
      {"UREY_BRADLEY", "the Urey-Bradley term of a CHARMM (CHAMBER) topology"},
      {"CHARMM_", chamber},
      {"LENNARD_JONES_14_", "a separate table of 1-4 Lennard-Jones terms (CHAMBER)"},
      {"AMOEBA", "the AMOEBA force field"},
      {"IPOL", polarisable},
      {"POLARIZ", polarisable},
      {"POL_GAUSS", polarisable},
      {"DRUDE", polarisable},
      {"LENNARD_JONES_CCOEF", "the 12-6-4 Lennard-Jones term"},
      {"LENNARD_JONES_D", "the pairwise 12-6-4 Lennard-Jones term"},
      {"PERT_", "a perturbation"},
      {"CAP_INFO", "a solvent cap"},
      {"LES_NTYP", "locally enhanced sampling (LES)"},
      {"VIRTUAL_SITE", "a custom frame for extra points"},
      {"LENNARD_JONES", other},
      {"FORCE_CONSTANT", other},
      {"COEF", other},
      {"CMAP", other},
  });
  for (const auto& [part, term] : terms) {
    if (flag.find(part) != npos) return term;
  }
  return std::nullopt;
}

/// What follows a directive such as `%flag`, in any letter case, or nothing if the line is another.
std::optional<std::string_view> after(std::string_view directive, std::string_view line) {
  if (!line.starts_with('%') || lower_case(line.substr(0, directive.size())) != directive) return std::nullopt;
  return trim(line.substr(directive.size()));
}

std::string upper_case(std::string_view text) {
  std::string upper{text};
  for (char& c : upper) {
    if (c >= 'a' && c <= 'z') c -= 'a' - 'A';
  }
  return upper;
}

/// The fields of a line.
struct Layout {
  std::size_t count;
  std::size_t width;
};

/// Reads a Fortran format with one kind of field, such as (10I8), (5E16.8) or (8(F9.5)).
Layout parse_format(std::string_view format) {
  std::string text = lower_case(format);
  std::erase_if(text, [](char c) { return c == '(' || c == ')' || is_blank(c); });
  const std::size_t letter = text.find_first_of("aiefdg");
  const std::string count = letter == 0 ? "1" : text.substr(0, letter);
  const std::string width = letter == npos ? "" : text.substr(letter + 1, text.find('.') - letter - 1);
  if (is_digits(count) && is_digits(width)) {
    const Layout layout{static_cast<std::size_t>(parse_count(count, "field count", max_fields)),
                        static_cast<std::size_t>(parse_count(width, "field width", max_field_width))};
    if (layout.count > 0 && layout.width > 0) return layout;
  }
  refuse("the format {} is not like (10I8), (5E16.8) or (20a4)", excerpt(format));
}

int parse_integer(std::string_view field) {
  const bool negative = field.starts_with('-');
  const auto size = parse_count(field.substr(negative ? 1 : 0), "value", std::numeric_limits<int>::max());
  return static_cast<int>(negative ? -size : size);
}

/// Passes each line up to the next %FLAG to `take`, with the section's format if one has been seen.
template <class Take>
void read_section(LineReader& lines, Take take) {
  std::string format;
  while (const auto line = lines.next_filled()) {
    if (after("%flag", *line)) return lines.put_back();
    if (const auto text = after("%format", *line)) {
      format = *text;
    } else if (!after("%comment", *line)) {
      take(*line, format);
    }
  }
}

/// Passes over a section, which may hold an unimplemented term only if all its values are zero.
/// Returns how many values its lines have room for, if it has one for each atom, and otherwise 0.
std::size_t skip_section(LineReader& lines, const std::string& flag) {
  const auto term = unimplemented_term(flag);
  const auto refuse_term = [&] { refuse("{} is not supported", *term); };
  if (flag == "CTITLE") refuse_term();
  const bool per_atom = among(flag, {"TREE_CHAIN_CLASSIFICATION", "JOIN_ARRAY", "IROTAT", "RADII", "SCREEN"});
  std::size_t room = 0;
  std::optional<Layout> layout;
  read_section(lines, [&](std::string_view line, const std::string& format) {
    if (term && line.find_first_not_of(" \t0.+-EeDd") != npos) refuse_term();
    if (!per_atom) return;
    if (!layout) layout = parse_format(format);
    room += layout->count;
  });
  return room;
}

/// More values than any section needs under these POINTERS, so that one which never ends is stopped early.
std::size_t most_values(std::span<const int> pointers, Kind kind) {
  constexpr std::size_t largest_table = 1 << 20;  // of Lennard-Jones types, or a CMAP grid
  constexpr std::size_t longest_record = 6;
  if (pointers.empty()) return largest_table;
  if (kind == Kind::names) return largest_table + std::max(pointers[0], 0);
  return largest_table + longest_record * std::max(std::ranges::max(pointers), 0);
}

PrmtopSection read_values(LineReader& lines, Kind kind, std::size_t most) {
  PrmtopSection section;
  std::optional<Layout> layout;
  read_section(lines, [&](std::string_view text, const std::string& format) {
    if (format.empty()) refuse("values come before %FORMAT");
    if (!layout) layout = parse_format(format);
    const auto [count, width] = *layout;
    refuse_tabs(text);
    if (kind == Kind::names && std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c > '~'; }))
      refuse("the names in {} are not all printable ASCII, as their fixed columns need", excerpt(text));
    if (section.names.size() + section.integers.size() + section.reals.size() > most)
      refuse("there are more values than a %FLAG POINTERS above leaves room for");
    if (text.size() > count * width || (kind != Kind::names && text.size() % width != 0))
      refuse("the line's {} characters do not fit the columns of {}", text.size(), excerpt(format));
    for (std::size_t first = 0; first < (kind == Kind::names ? count * width : text.size()); first += width) {
      const std::string_view field = columns(text, first, width);
      if (kind == Kind::names) section.names.emplace_back(field);
      if (kind == Kind::integers) section.integers.push_back(parse_integer(field));
      if (kind == Kind::reals) section.reals.push_back(parse_real(field, "value"));
    }
  });
  return section;
}

template <class Value>
std::span<const Value> exactly(const std::vector<Value>& values, std::string_view flag, std::size_t count) {
  if (values.size() != count) refuse("%FLAG {} has {} values, but needs {}", flag, values.size(), count);
  return values;
}

}  // namespace

PrmtopSections::PrmtopSections(LineReader& lines) {
  auto line = lines.next_filled();
  if (!line) refuse("empty file: no %FLAG sections");
  while (line && (after("%version", *line) || after("%comment", *line))) line = lines.next_filled();
  if (!line || !after("%flag", *line))
    refuse("expected %VERSION and %FLAG: this is no prmtop file, or one from before Amber 7");

  std::string flag;
  std::size_t room = 0;
  bool has_box = false;
  std::span<const int> pointers;
  for (; line; line = lines.next_filled()) {
    flag = upper_case(*after("%flag", *line));
    const Kind kind = kind_of(flag);
    room = 0;
    has_box = has_box || flag == "BOX_DIMENSIONS";
    try {
      if (kind == Kind::unused) {
        room = skip_section(lines, flag);
        continue;
      }
      if (has(flag)) refuse("the section comes twice");
      sections_[flag] = read_values(lines, kind, most_values(pointers, kind));
    } catch (const InvalidInput& error) {
      refuse("%FLAG {}: {}", excerpt(flag), error.what());
    }
    if (flag == "POINTERS") pointers = integers(flag);
    if (!pointers.empty() && pointers[0] > max_topology_atoms)
      refuse("the atom count {} is above the limit of {}", pointers[0], max_topology_atoms);
  }
  // CMAP and 12-6-4 terms come after the unused sections, and nothing announces them.
  if ((among(flag, {"SOLVENT_POINTERS", "ATOMS_PER_MOLECULE"}) && !has_box) ||
      (room > 0 && !pointers.empty() && std::cmp_less(room, pointers[0])))
    refuse("the file is cut short in %FLAG {}", flag);
}

const PrmtopSection& PrmtopSections::find(std::string_view flag) const {
  const auto found = sections_.find(flag);
  if (found == sections_.end()) refuse("%FLAG {} is missing", flag);
  return found->second;
}

std::span<const int> PrmtopSections::integers(std::string_view flag, std::size_t count) const {
  return count == 0 && !has(flag) ? std::span<const int>{} : exactly(find(flag).integers, flag, count);
}

std::span<const double> PrmtopSections::reals(std::string_view flag, std::size_t count) const {
  return count == 0 && !has(flag) ? std::span<const double>{} : exactly(find(flag).reals, flag, count);
}

std::span<const std::string> PrmtopSections::names(std::string_view flag, std::size_t count) const {
  const std::vector<std::string>& padded = find(flag).names;
  const bool fits = padded.size() >= count && std::all_of(padded.begin() + count, padded.end(),
                                                          [](const std::string& name) { return name.empty(); });
  if (!fits) refuse("%FLAG {} does not have the {} names that it needs", flag, count);
  return std::span{padded}.first(count);
}

}  // namespace lanewise::formats
