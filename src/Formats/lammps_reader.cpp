#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <lanewise/Formats/frame_readers.hpp>

namespace lanewise::formats {
namespace {

constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();
constexpr std::size_t image_flags = 3;
constexpr std::size_t max_label_bytes = 256;  // Each atom gets a copy.

/// The columns of the Atoms section, without image flags.
struct AtomStyle {
  std::string_view name;
  std::size_t count, type, position;

  [[nodiscard]] bool fits(std::size_t found) const { return found == count || found == count + image_flags; }
};

constexpr AtomStyle atomic{"atomic", 5, 1, 2}, charge{"charge", 6, 1, 3}, molecular{"molecular", 6, 2, 3},
    full{"full", 7, 2, 4};
constexpr std::array styles{atomic,
                            charge,
                            molecular,
                            full,
                            AtomStyle{"bond", 6, 2, 3},
                            AtomStyle{"angle", 6, 2, 3},
                            AtomStyle{"sphere", 7, 1, 4},
                            AtomStyle{"dipole", 9, 1, 3}};

AtomStyle named_style(std::string_view comment) {
  const std::string name = lower_case(comment.substr(0, comment.find_first_of("/ \t")));  // as in full/kk
  std::string known;
  for (const AtomStyle& style : styles) {
    if (style.name == name) return style;
    known += fmt::format(" {}", style.name);
  }
  refuse("the atom style {} is not one of:{}", excerpt(comment), known);
}

AtomStyle deduce_style(const Fields& fields, bool has_bonds) {
  if (atomic.fits(fields.size())) return atomic;
  if (full.fits(fields.size())) return full;
  if (charge.fits(fields.size())) {
    if (has_bonds) return molecular;
    const std::string_view third = fields[molecular.type];
    if (!is_digits(third) || third == "0") return charge;
  }
  refuse("{} columns do not settle the atom style: name it in the heading, as in 'Atoms # charge'", fields.size());
}

bool is_number(std::string_view field) { return field.find_first_of("0123456789+-.") == 0; }

std::int64_t parse_id(std::string_view field) { return parse_count(field, "atom id", no_limit); }

/// write_data ends the title with "units = STYLE". The other styles have lengths that are not in Angstrom.
FileVelocityUnit velocity_unit_in(std::string_view title) {
  std::string spaced = lower_case(title);
  std::ranges::replace(spaced, ',', ' ');
  Fields words;
  split(spaced, words);
  const auto names = [&](std::string_view style) {
    return !std::ranges::search(words, Fields{"units", "=", style}).empty();
  };
  if (names("real")) return velocity_units::angstrom_per_fs;
  if (names("metal")) return velocity_units::angstrom_per_ps;
  return names("lj") ? velocity_units::reduced : FileVelocityUnit{};
}

/// A blank first line is the title only if the header comes next, whose lines all begin with a number.
std::optional<std::string_view> read_title(LineReader& lines) {
  auto line = lines.next();
  if (!line || !line->empty()) return line;
  line = lines.next_filled();
  if (!line || !is_number(trim(*line))) return line;
  lines.put_back();
  return "";
}

/// Reads the header and the sections of one file.
class DataFile {
 public:
  explicit DataFile(LineReader& lines) : lines_{lines} { advance(); }

  Structure read() {
    for (; in_section(); advance()) read_header_line();
    if (!atom_count_) refuse("the header has no line 'N atoms' below the title");
    if (!has_vector_[0] || !has_vector_[1]) refuse("the header needs the lines 'xlo xhi' and 'ylo yhi'");
    structure_.cell = cell_from_vectors(vectors_);
    while (!fields_.empty()) read_section();
    check_count("Atoms", structure_.positions.size());
    for (std::string& species : structure_.species) {
      if (const auto label = labels_.find(species); label != labels_.end()) species = label->second;
    }
    return std::move(structure_);
  }

 private:
  /// Moves to the next line with more than a comment on it. At the end of the file there are no fields.
  void advance() {
    fields_.clear();
    while (fields_.empty()) {
      const auto line = lines_.next_filled();
      if (!line) return;
      const std::size_t hash = line->find('#');
      split(line->substr(0, hash), fields_);
      comment_ = hash == std::string_view::npos ? "" : trim(line->substr(hash + 1));
    }
  }

  /// Only a heading has no number in it.
  [[nodiscard]] bool in_section() const { return std::ranges::any_of(fields_, is_number); }

  /// The fields that are not numbers, in lower case.
  [[nodiscard]] std::string keyword() const {
    std::string words;
    for (const std::string_view field : fields_) {
      if (!is_number(field)) words.append(words.empty() ? "" : " ").append(field);
    }
    return lower_case(words);
  }

  void require_fields(std::size_t count) const {
    if (fields_.size() < count) refuse("expected {} columns, found {}", count, fields_.size());
  }

  void check_count(std::string_view section, std::size_t found) const {
    if (std::cmp_equal(found, *atom_count_)) return;
    refuse("{} atoms declared, {} found in the {} section", *atom_count_, found, section);
  }

  void read_header_line() {
    const std::string key = keyword();
    if (read_box_line(key)) return;
    // All the rest are counts. Passing over anything else could drop a mistyped line of the box.
    if (key.empty() || std::ranges::count_if(fields_, is_number) > 1) {
      refuse("unknown header line {}", excerpt({fields_.front().begin(), fields_.back().end()}));
    }
    const std::int64_t count =
        key == "atoms" ? parse_atom_count(fields_[0]) : parse_count(fields_[0], "header count", no_limit);
    if (key == "atoms") atom_count_ = count;
    if (key == "atom types") type_count_ = count;
    if (key == "bonds" || key == "bond types") has_bonds_ |= count > 0;
  }

  bool read_box_line(const std::string& key) {
    if (key == "xy xz yz") {
      const Vec3d tilt = parse_vector(fields_, 0, "tilt factor");
      vectors_[1].x = tilt.x;
      vectors_[2].x = tilt.y;
      vectors_[2].y = tilt.z;
      return true;
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (key == fmt::format("{0}lo {0}hi", "xyz"[axis])) {
        vectors_[axis][axis] = parse_real(fields_[1], "box bound") - parse_real(fields_[0], "box bound");
        if (vectors_[axis][axis] <= 0) refuse("singular cell: the upper bound is not above the lower");
      } else if (key == fmt::format("{}vec", "abc"[axis])) {
        require_fields(4);
        vectors_[axis] = parse_vector(fields_, 0, "box entry");
      } else {
        continue;
      }
      has_vector_[axis] = true;
      return true;
    }
    return key == "abc origin";
  }

  void read_section() {
    const std::string heading = keyword();
    if (heading == "atoms") return read_atoms();
    if (heading == "velocities") return read_velocities();
    for (advance(); in_section(); advance()) {
      if (heading == "atom type labels") {
        require_fields(2);
        labels_.insert_or_assign(parse_type(fields_[0]), checked_label(fields_[1]));
      } else if (heading == "masses" && !comment_.empty() && std::ranges::none_of(comment_, is_blank)) {
        if (is_number(fields_[0])) labels_.emplace(parse_type(fields_[0]), checked_label(comment_));
      }
    }
  }

  static std::string checked_label(std::string_view label) {
    if (label.size() > max_label_bytes)
      refuse("the label {} is longer than the limit of {} bytes", excerpt(label), max_label_bytes);
    return std::string{label};
  }

  /// A type's label as it stands, or its number in one spelling.
  [[nodiscard]] std::string parse_type(std::string_view field) const {
    return is_number(field) ? std::to_string(parse_count(field, "atom type", type_count_)) : checked_label(field);
  }

  void read_atoms() {
    if (!ids_.empty()) refuse("there are two Atoms sections");
    std::optional<AtomStyle> style;
    if (!comment_.empty()) style = named_style(comment_);
    std::vector<std::pair<std::int64_t, std::size_t>> id_and_row;
    Structure rows;
    for (advance(); in_section(); advance()) {
      if (std::ssize(id_and_row) == *atom_count_) refuse("there are more than the {} atoms declared", *atom_count_);
      if (!style) style = deduce_style(fields_, has_bonds_);
      if (!style->fits(fields_.size())) {
        refuse("atom style {} has {} columns, or {} with image flags, not {}", style->name, style->count,
               style->count + image_flags, fields_.size());
      }
      id_and_row.emplace_back(parse_id(fields_[0]), id_and_row.size());
      rows.species.push_back(parse_type(fields_[style->type]));
      rows.positions.push_back(parse_vector(fields_, style->position, "coordinate"));
    }
    std::ranges::sort(id_and_row);
    for (const auto& [id, row] : id_and_row) {
      // With `atom_modify id no`, every id is 0.
      if (id != 0 && !ids_.empty() && ids_.back() == id)
        refuse("the Atoms section that ends here has atom id {} twice", id);
      ids_.push_back(id);
      structure_.species.push_back(std::move(rows.species[row]));
      structure_.positions.push_back(rows.positions[row]);
    }
    check_count("Atoms", ids_.size());
  }

  void read_velocities() {
    structure_.velocities.resize(ids_.size());
    std::vector<bool> given(ids_.size());
    std::size_t found = 0;
    for (advance(); in_section(); advance(), ++found) {
      require_fields(4);
      const std::int64_t id = parse_id(fields_[0]);
      const std::size_t atom = id == 0 ? found : std::ranges::lower_bound(ids_, id) - ids_.begin();
      if (atom >= ids_.size() || ids_[atom] != id) refuse("no Atoms section above has atom id {}", id);
      if (given[atom]) refuse("atom id {} has two velocities", id);
      given[atom] = true;
      structure_.velocities[atom] = parse_vector(fields_, 1, "velocity");
    }
    check_count("Velocities", found);
  }

  LineReader& lines_;
  Fields fields_;
  std::string_view comment_;

  std::optional<std::int64_t> atom_count_;
  std::int64_t type_count_ = no_limit;
  bool has_bonds_ = false;
  std::array<Vec3d, 3> vectors_{};
  std::array<bool, 3> has_vector_{};

  std::map<std::string, std::string> labels_;
  std::vector<std::int64_t> ids_;
  Structure structure_;
};

}  // namespace

bool read_lammps_frame(LineReader& lines, Structure& frame, Atoms atoms) {
  const auto title = read_title(lines);
  if (!title) return false;
  if (atoms == Atoms::store) {
    const FileVelocityUnit written = velocity_unit_in(*title);
    frame = DataFile{lines}.read();
    convert_velocities(frame, written);
  }
  lines.skip_rest();
  return true;
}

}  // namespace lanewise::formats
