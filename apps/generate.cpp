/// @file
/// `lanewise generate`.
#include <filesystem>

#include <lanewise/Generator/generate.hpp>

#include "commands.hpp"
#include "output_file.hpp"

namespace lanewise::app {

void generate_command(const GenerateOptions& options) {
  const generator::GeneratedSort sort = generator::generate(options.sort);
  std::optional<generator::Extent> extent;
  if (options.count) extent = {*options.count, options.rows};
  const std::string manifest = generator::manifest_of(sort, extent);

  const std::filesystem::path folder = options.output_dir;
  std::error_code ignored;  // opening a file reports the cause
  std::filesystem::create_directories(folder, ignored);
  const std::filesystem::path source_path = folder / sort.file_name;
  const std::filesystem::path manifest_path = folder / (sort.shape.name + ".json");
  OutputFile source_file{source_path, {options.overwrite}};
  OutputFile manifest_file{manifest_path, {options.overwrite}};
  source_file.write(sort.source);
  manifest_file.write(manifest);
  source_file.close();
  manifest_file.close();
  print_result(source_path.string() + '\n' + manifest_path.string() + '\n');
}

}  // namespace lanewise::app
