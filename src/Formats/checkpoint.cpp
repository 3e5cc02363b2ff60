// docs/formats.md gives the layout. Files of every version must go on opening, and fingerprints must never change.
#include <algorithm>
#include <tuple>

#include <zlib.h>

#include <lanewise/Formats/binary.hpp>
#include <lanewise/Formats/checkpoint.hpp>
#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/line_reader.hpp>

namespace lanewise {
namespace formats {
namespace {

constexpr std::string_view signature = "LANEWISE CHKPT\r\n";
constexpr std::uint32_t current_version = 1;
constexpr std::size_t header_bytes = signature.size() + sizeof(std::uint32_t) + sizeof(std::uint64_t);

template <class T, class... Kinds>
concept OneOf = (std::same_as<std::remove_const_t<T>, Kinds> || ...);

/// The members of each type, in the order of the file.
template <class T>
auto members(T& item) {
  if constexpr (OneOf<T, Checkpoint>) {
    return std::tie(item.fingerprint, item.state, item.notes);
  } else if constexpr (OneOf<T, SimulationState>) {
    return std::tie(item.step, item.cell, item.positions, item.velocities, item.list_positions, item.ids, item.wraps,
                    item.mesh, item.volume_step, item.attempts, item.acceptances, item.origin);
  } else if constexpr (OneOf<T, Cell>) {
    return std::tie(item.vectors, item.periodic);
  } else if constexpr (OneOf<T, Vec3d, Vec3i>) {
    return std::tie(item.x, item.y, item.z);
  } else if constexpr (OneOf<T, PairCoefficients>) {
    return std::tie(item.repulsion, item.attraction);
  } else if constexpr (OneOf<T, Bond>) {
    return std::tie(item.atoms, item.stiffness, item.length);
  } else if constexpr (OneOf<T, Angle>) {
    return std::tie(item.atoms, item.stiffness, item.angle);
  } else if constexpr (OneOf<T, Dihedral>) {
    return std::tie(item.atoms, item.periodicity, item.barrier, item.phase);
  } else if constexpr (OneOf<T, CmapGrid>) {
    return std::tie(item.size, item.energies);
  } else if constexpr (OneOf<T, Cmap>) {
    return std::tie(item.atoms, item.grid);
  } else if constexpr (OneOf<T, ScaledPair>) {
    return std::tie(item.atoms, item.coulomb_scale, item.lj_scale);
  } else if constexpr (OneOf<T, VirtualSite>) {
    return std::tie(item.site, item.parents, item.weight);
  } else if constexpr (OneOf<T, Constraint>) {
    return std::tie(item.atoms, item.length);
  } else {
    return std::apply([](auto&... elements) { return std::tie(elements...); }, item);  // an array
  }
}

template <class T>
concept List = requires(T list) { list.clear(); };

template <class T>
void put(std::string& bytes, const T& item) {
  if constexpr (std::is_arithmetic_v<T>) {
    append_binary(bytes, item);
  } else if constexpr (List<T>) {
    append_binary(bytes, std::uint64_t{item.size()});
    for (const auto& element : item) put(bytes, element);
  } else {
    std::apply([&](const auto&... parts) { (put(bytes, parts), ...); }, members(item));
  }
}

template <class... Items>
std::string encoded(const Items&... items) {
  std::string bytes;
  (put(bytes, items), ...);
  return bytes;
}

[[noreturn]] void refuse_layout() { refuse("the checkpoint is damaged: its parts do not add up to its length"); }

/// Moves `bytes` past the item.
template <class T>
void take(std::string_view& bytes, T& item) {
  if constexpr (std::same_as<T, bool>) {
    char flag = 0;
    take(bytes, flag);
    item = flag != 0;
  } else if constexpr (std::is_arithmetic_v<T>) {
    if (bytes.size() < sizeof item) refuse_layout();
    bytes.copy(reinterpret_cast<char*>(&item), sizeof item);
    bytes.remove_prefix(sizeof item);
  } else if constexpr (List<T>) {
    std::uint64_t count = 0;
    take(bytes, count);
    if (count > bytes.size() / sizeof item[0]) refuse_layout();
    item.resize(count);
    for (auto& element : item) take(bytes, element);
  } else {
    std::apply([&](auto&... parts) { (take(bytes, parts), ...); }, members(item));
  }
}

const Bytef* data_of(std::string_view bytes) { return reinterpret_cast<const Bytef*>(bytes.data()); }

std::uint32_t checksum(std::string_view bytes) { return crc32_z(0, data_of(bytes), bytes.size()); }

Checkpoint read_file(const std::filesystem::path& path) {
  const std::string header = read_bytes(path, header_bytes);
  if (!signature.starts_with(header.substr(0, signature.size()))) refuse("this is not a Lanewise checkpoint");
  if (header.size() < header_bytes) refuse("the checkpoint is cut short: it has {} bytes", header.size());
  std::string_view unread = std::string_view{header}.substr(signature.size());
  std::uint32_t version = 0;
  std::uint64_t body_bytes = 0;
  take(unread, version);
  take(unread, body_bytes);

  std::uint32_t stored_checksum = 0;
  constexpr std::uint64_t beyond_any_file = std::uint64_t{1} << 62;
  const std::size_t size = header_bytes + std::min(body_bytes, beyond_any_file) + sizeof stored_checksum;
  const std::string file = read_bytes(path, size + 1);
  if (file.size() < size) refuse("the checkpoint is cut short: it has {} of {} bytes", file.size(), size);
  const std::string_view covered = std::string_view{file}.substr(0, size - sizeof stored_checksum);
  unread = std::string_view{file}.substr(covered.size());
  take(unread, stored_checksum);
  if (!unread.empty()) refuse("the checkpoint is damaged: it is longer than its {} bytes", size);
  if (stored_checksum != checksum(covered)) refuse("the checkpoint is damaged: its checksum does not match");
  if (version != current_version)
    refuse("the checkpoint has version {}, and needs a later release: this one reads version {}", version,
           current_version);

  Checkpoint checkpoint;
  unread = covered.substr(header_bytes);
  take(unread, checkpoint);
  if (!unread.empty()) refuse_layout();
  return checkpoint;
}

}  // namespace
}  // namespace formats

std::uint64_t fingerprint(std::string_view bytes) {
  const std::uint64_t high = formats::checksum(bytes);
  return high << 32 | adler32_z(1, formats::data_of(bytes), bytes.size());
}

std::uint64_t fingerprint(const Topology& topology) {
  // Atomic numbers are left out: they may be inferred, and act only through the masses and constraints.
  return fingerprint(formats::encoded(topology.masses, topology.charges, topology.types, topology.lennard_jones,
                                      topology.bonds, topology.angles, topology.dihedrals, topology.cmap_grids,
                                      topology.cmaps, topology.scaled_pairs, topology.exclusions,
                                      topology.virtual_sites, topology.constraints));
}

std::uint64_t fingerprint(const System& system) { return fingerprint(formats::encoded(system.types, system.masses)); }

std::string format_checkpoint(const Checkpoint& checkpoint) {
  const std::string body = formats::encoded(checkpoint);
  std::string bytes{formats::signature};
  bytes.reserve(formats::header_bytes + body.size() + sizeof(std::uint32_t));
  formats::append_binary(bytes, formats::current_version, std::uint64_t{body.size()});
  bytes += body;
  formats::append_binary(bytes, formats::checksum(bytes));
  return bytes;
}

Checkpoint read_checkpoint(const std::filesystem::path& path) {
  try {
    return formats::read_file(path);
  } catch (const InvalidInput& error) {
    formats::refuse_at(path, std::nullopt, error);
  }
}

}  // namespace lanewise
