#include "run/progress.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <nlohmann/json.hpp>

#include <lanewise/Formats/checkpoint.hpp>
#include <lanewise/Formats/dcd.hpp>

#include "run/settings.hpp"

namespace lanewise::app {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileMark, bytes, tail, frame_interval)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LastWritten, row, frame)

namespace {

using nlohmann::json;

/// Of the program's own part of a checkpoint, which is CBOR.
constexpr int notes_version = 1;

static_assert(std::endian::native == std::endian::little, "checkpoints hold little-endian vectors");

json pack(const std::vector<Vec3d>& vectors) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(vectors.data());
  return json::binary({bytes, bytes + vectors.size() * sizeof(Vec3d)});
}

std::vector<Vec3d> unpack(const json& packed) {
  const json::binary_t& bytes = packed.get_binary();
  std::vector<Vec3d> vectors(bytes.size() / sizeof(Vec3d));
  std::copy_n(bytes.begin(), vectors.size() * sizeof(Vec3d), reinterpret_cast<std::uint8_t*>(vectors.data()));
  return vectors;
}

json pack(const Coordinates& coordinates) {
  const auto& [vectors, periodic] = coordinates.cell;
  return {{"cell", pack({vectors.begin(), vectors.end()})},
          {"periodic", periodic},
          {"positions", pack(coordinates.positions)},
          {"velocities", pack(coordinates.velocities)}};
}

Coordinates unpack_coordinates(const json& packed) {
  const std::vector<Vec3d> vectors = unpack(packed.at("cell"));
  return {{{vectors.at(0), vectors.at(1), vectors.at(2)}, packed.at("periodic").get<std::array<bool, 3>>()},
          unpack(packed.at("positions")),
          unpack(packed.at("velocities"))};
}

[[noreturn]] void refuse(const std::filesystem::path& checkpoint, const std::string& cause) {
  throw InvalidInput{"cannot resume from " + checkpoint.string() + ": " + cause};
}

/// The notes have no floats, which the library would cast to integers without looking at their size.
bool has_float(const json& value) {
  return value.is_structured() ? std::any_of(value.begin(), value.end(), has_float) : value.is_number_float();
}

bool is_possible(const Progress& progress) {
  const auto reached = [&](std::int64_t step) { return step >= -1 && step <= progress.state.step; };
  const auto has_its_header = [](const auto& named) {
    const FileMark& mark = named.second;
    return mark.bytes == 0 || mark.frame_interval == 0 || std::cmp_greater(mark.bytes, dcd_header_bytes);
  };
  return progress.state.step >= 0 && reached(progress.written.row) && reached(progress.written.frame) &&
         std::ranges::all_of(progress.files, has_its_header);
}

void check_fits(const Input& input, const Progress& progress, const Settings& settings,
                const std::filesystem::path& checkpoint) {
  if (progress.stage >= input.stages.size()) {
    refuse(checkpoint, "it is in stage " + std::to_string(progress.stage + 1) + ", which the input does not have");
  }
  const std::string past_the_end = "it is past step " + std::to_string(input.stages[input.last_stage].last_step()) +
                                   ", where the run would end; ask for more steps";
  if (progress.stage > input.last_stage) refuse(checkpoint, past_the_end);
  if (const auto changes = describe_changes(settings, settings_up_to(input, progress.stage))) {
    refuse(checkpoint, "it is of other settings: " + *changes);
  }
  const Stage& stage = input.stages[progress.stage];
  if (progress.state.step > stage.steps) {
    refuse(checkpoint, "it is at step " + std::to_string(stage.first_step + progress.state.step) + ", and " +
                           (stage.name.empty() ? "the run" : "stage " + stage.name) + " would end at step " +
                           std::to_string(stage.last_step()) + "; ask for more steps");
  }
}

}  // namespace

std::string format_progress(const Input& input, Progress progress) {
  const json notes{{"version", notes_version},    {"settings", settings_up_to(input, progress.stage)},
                   {"stage", progress.stage},     {"start", pack(progress.start)},
                   {"written", progress.written}, {"files", progress.files},
                   {"device", progress.device}};
  Checkpoint checkpoint{.fingerprint = input.fingerprint, .state = std::move(progress.state)};
  json::to_cbor(notes, checkpoint.notes);
  return format_checkpoint(checkpoint);
}

Progress read_progress(const Input& input, const std::filesystem::path& checkpoint) {
  Checkpoint saved = read_checkpoint(checkpoint);
  if (saved.fingerprint != input.fingerprint) {
    refuse(checkpoint, "it is of another system, with other atoms, masses or terms");
  }
  const std::string foreign = "it was not written by lanewise run";
  try {
    const json notes = json::from_cbor(saved.notes);
    if (notes.at("version") != notes_version) refuse(checkpoint, "it is of a later release of lanewise");
    if (has_float(notes) || unpack(notes.at("start").at("cell")).size() != 3) refuse(checkpoint, foreign);
    Progress progress{.start = unpack_coordinates(notes.at("start")), .state = std::move(saved.state)};
    notes.at("stage").get_to(progress.stage);
    notes.at("written").get_to(progress.written);
    notes.at("files").get_to(progress.files);
    notes.at("device").get_to(progress.device);
    if (!is_possible(progress)) refuse(checkpoint, foreign);
    check_fits(input, progress, notes.at("settings").get<Settings>(), checkpoint);
    return progress;
  } catch (const json::exception&) {
    refuse(checkpoint, foreign);
  }
}

}  // namespace lanewise::app
