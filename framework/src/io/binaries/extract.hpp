// The cubins in a fatbin, by NVIDIA's cuobjdump.
#pragma once

#include <string>
#include <vector>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace cugate::core {

/// The machine lacks cuobjdump or nvdisasm, which says nothing about the binary.
class missing_tool : public input_error {
 public:
  using input_error::input_error;
};

struct binary_tools {
  fs::path cuobjdump = "cuobjdump";
  fs::path nvdisasm = "nvdisasm";
};

/// Each tool where it is given if it is there, or else on PATH or beside the nvcc on PATH. Throws missing_tool.
binary_tools locate_tools(const binary_tools& given);
fs::path locate_tool(const fs::path& given);

/// What a tool prints. Throws input_error if it fails.
std::string run_binary_tool(std::vector<std::string> words, const fs::path& folder = {},
                            std::chrono::seconds patience = std::chrono::hours(1));

struct extracted_cubin {
  fs::path file;
  std::string architecture;  // sm_90a
  std::string source;        // the name of its source file without the extension, if the fatbin tells
};

/// Writes those of a fatbin, or the one that a cubin is, into `folder`, which is for this call alone.
std::vector<extracted_cubin> extract_cubins(std::string_view bytes, const binary_tools& tools, const fs::path& folder);

/// The architectures of the PTX that has kernels, in the fatbin that was extracted into `folder`.
std::vector<std::string> architectures_of_ptx(const binary_tools& tools, const fs::path& folder);

}  // namespace cugate::core
