// gemmi's own PDB parser regroups atoms whose residue numbers have wrapped, reads a bad coordinate as zero and keeps
// one cell for all models. So the few records needed are read here, and gemmi supplies the elements and the cell.
#include <algorithm>

#include <lanewise/Formats/crystallography.hpp>
#include <lanewise/Formats/frame_readers.hpp>

namespace lanewise::formats {
namespace {

Cell parse_cryst1(std::string_view line) {
  refuse_tabs(line);
  const Vec3d lengths = parse_fixed_vector(line, 6, 9, "cell length");
  const bool placeholder = lengths == Vec3d{1, 1, 1} || lengths == Vec3d{};
  if (placeholder) return {};
  return cell_from_vectors(vectors_from_parameters(lengths, parse_fixed_vector(line, 33, 7, "cell angle")));
}

void add_atom(std::string_view line, Structure& frame) {
  refuse_tabs(line);
  frame.positions.push_back(parse_fixed_vector(line, 30, 8, "coordinate"));
  const int element = atomic_number(columns(line, 76, 2));
  const std::string_view name = columns(line, 12, 4);
  frame.species.emplace_back(element != 0 || name.empty() ? element_symbol(element) : name);
}

/// The letters that open a record, in lower case. A serial number above 99,999 may touch them.
std::string record_name(std::string_view line) {
  constexpr std::size_t width = 6;
  const std::string_view field = line.substr(0, width);
  if (!std::ranges::all_of(field, [](char c) { return is_graphic(c) || is_blank(c); })) {
    refuse("the record name in {} has a character that is not printable ASCII", excerpt(line));
  }
  const auto ends_name = [](char c) { return is_blank(c) || (c >= '0' && c <= '9') || c == '*'; };
  return lower_case({field.begin(), std::ranges::find_if(field, ends_name)});
}

}  // namespace

bool read_pdb_frame(LineReader& lines, Structure& frame, Atoms atoms) {
  std::int64_t count = 0;
  bool in_model = false;
  while (const auto indented = lines.next_filled()) {
    const std::string_view line = trim(*indented);
    const std::string record = record_name(line);
    if (record == "atom" || record == "hetatm") {
      if (count == max_atoms) refuse("the atom count is above the limit of {}", max_atoms);
      if (atoms == Atoms::store) parse_atom(count, [&] { add_atom(line, frame); });
      ++count;
    } else if (record == "cryst") {
      frame.cell = parse_cryst1(line);
    } else if (record == "model") {
      if (count > 0) refuse("MODEL follows atoms that no ENDMDL closes");
      in_model = true;
    } else if (record == "endmdl" || record == "end") {
      if (count > 0 || in_model) return true;
    }
  }
  if (in_model) refuse("the file ends early: MODEL has no ENDMDL");
  return count > 0;
}

}  // namespace lanewise::formats
