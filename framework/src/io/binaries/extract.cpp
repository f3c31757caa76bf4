#include "io/binaries/extract.hpp"

#include <cstdlib>

#include "support/process.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* written_name = "device-code.fatbin";

}  // namespace

fs::path locate_tool(const fs::path& given) {
  if (given.has_parent_path() && fs::exists(given)) return fs::absolute(given);
  const char* path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  const auto folders = split(path == nullptr ? "" : path, ':');
  std::error_code unreachable;
  for (const fs::path folder : folders) {
    if (fs::is_regular_file(folder / given.filename(), unreachable)) return fs::absolute(folder / given.filename());
  }
  for (const fs::path folder : folders) {
    const auto nvcc = fs::canonical(folder / "nvcc", unreachable);
    if (!nvcc.empty() && fs::exists(nvcc.parent_path() / given.filename()))
      return nvcc.parent_path() / given.filename();
  }
  throw missing_tool(
      formatted("{0} is neither beside nvcc nor on PATH; install the toolkit's package cuda-{0}, or pip install "
                "nvidia-cuda-{0} and put site-packages/nvidia/cu13/bin on PATH",
                given.filename().string()));
}

binary_tools locate_tools(const binary_tools& given) {
  return {locate_tool(given.cuobjdump), locate_tool(given.nvdisasm)};
}

std::string run_binary_tool(std::vector<std::string> words, const fs::path& folder, std::chrono::seconds patience) {
  const auto name = fs::path(words.front()).filename().string();
  auto ended = run_process({std::move(words), {}, patience, folder.string()});
  if (!ended.succeeded()) throw input_error(formatted("{} {}", name, ended.ending_and_cause()));
  return std::move(ended.out);
}

std::vector<extracted_cubin> extract_cubins(std::string_view bytes, const binary_tools& tools, const fs::path& folder) {
  write_file(folder / written_name, bytes);
  run_binary_tool({tools.cuobjdump, "--extract-elf", "all", written_name}, folder);
  std::vector<extracted_cubin> found;
  for (const auto& file : files_below(folder, {".cubin"})) {  // kernels.sm_90a.cubin, perhaps with a number between
    const auto name = file.filename().string();
    const auto source = name.substr(0, name.find('.'));
    found.push_back(
        {file, file.stem().extension().string().substr(1), source == fs::path(written_name).stem() ? "" : source});
  }
  return found;
}

std::vector<std::string> architectures_of_ptx(const binary_tools& tools, const fs::path& folder) {
  run_binary_tool({tools.cuobjdump, "--extract-ptx", "all", written_name}, folder);
  std::vector<std::string> found;
  for (const auto& file : files_below(folder, {".ptx"})) {
    if (contains(read_file(file, std::uintmax_t{4} << 30), ".entry "))
      found.push_back(file.stem().extension().string().substr(1));
    fs::remove(file);
  }
  return found;
}

}  // namespace cugate::core
