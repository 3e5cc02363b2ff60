#include <nlohmann/json.hpp>

#include <lanewise/Constants/warp.hpp>
#include <lanewise/Generator/generate.hpp>

namespace lanewise::generator {
namespace {

using Json = nlohmann::ordered_json;

Json fields_of(const Job& job) {
  return {{"rows", job.rows},
          {"stride", job.stride},
          {"counted", job.counted},
          {"first_block", job.first_block},
          {"row_blocks", job.row_blocks},
          {"span", job.span},
          {"gap", job.gap},
          {"flip", job.flip}};
}

Json describe(const Shape& shape, const Kernel& kernel, std::size_t index) {
  constexpr std::array roles{"sort", "clean", "merge"};
  const bool holds_tile = kernel.role != Kernel::Role::merge;
  Json entry{{"name", kernel.name},
             {"role", roles.at(static_cast<std::size_t>(kernel.role))},
             {"entry_point", shape.target == Target::glsl ? "main" : kernel.name},
             {"threads", shape.threads()},
             {"keys_per_block", holds_tile ? shape.tile() : shape.threads() * kernel.ways},
             {"shared_bytes", holds_tile ? shape.shared_bytes() : 0},
             {"sub_group_size", nullptr}};
  if (holds_tile && shape.exchange != Exchange::local) {
    entry["sub_group_size"] = shape.target == Target::cuda ? constants::NvidiaWarp::size : shape.lanes;
  }
  if (shape.target == Target::glsl) entry["specialization_constant_0"] = index;
  return entry;
}

}  // namespace

std::string manifest_of(const GeneratedSort& sort, std::optional<Extent> extent) {
  const Shape& shape = sort.shape;
  Json manifest{{"name", shape.name},
                {"target", word_for(shape.target)},
                {"source", sort.file_name},
                {"key", word_for(shape.key)},
                {"value", word_for(shape.value)},
                {"descending", shape.descending},
                {"preset", word_for(shape.preset)},
                {"exchange", word_for(shape.exchange)},
                {"lanes", shape.lanes},
                {"keys_per_lane", shape.keys_per_lane},
                {"warps", shape.warps},
                {"tile", shape.tile()},
                {"max_elements", max_elements},
                {"buffers", {"keys", "values", "counts", "status"}}};
  const Json job = fields_of({});
  for (const auto& field : job.items()) manifest["job"].push_back(field.key());
  const std::vector<Kernel> kernels = kernels_of(shape);
  for (std::size_t i = 0; i < kernels.size(); ++i) manifest["kernels"].push_back(describe(shape, kernels[i], i));
  if (extent) {
    Json& launches = manifest["launches"] = Json::array();
    for (const Launch& launch : plan_launches(shape, *extent)) {
      launches.push_back(
          {{"kernel", kernels[launch.kernel].name}, {"blocks", launch.blocks}, {"job", fields_of(launch.job)}});
    }
  }
  return manifest.dump(2) + '\n';
}

}  // namespace lanewise::generator
