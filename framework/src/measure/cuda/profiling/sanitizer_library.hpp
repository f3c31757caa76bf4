// The part of the Compute Sanitizer API that patches kernels. Many toolkits lack its headers, and a machine that runs a
// test may have the library where the one that built it did not, so it is declared here and loaded on first use. Each
// struct is the start of one that the API passes.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>

namespace cugate::core::sanitizer {

enum class domain { resource = 3, launch = 5, graphs = 10 };
constexpr std::uint32_t module_loaded = 9;
constexpr std::uint32_t module_unloading = 10;
constexpr std::uint32_t launch_begins = 1;
constexpr std::uint32_t node_launch_begins = 4;

enum class instruction { global = 3, shared = 4, async_copy = 14, matrix = 19 };

struct module_data {
  CUcontext context;
  CUmodule module;
  std::size_t bytes;
  const char* image;
};

struct launch_data {
  CUcontext context;
  CUstream stream;
  void* stream_handle;
  CUmodule module;
  CUfunction function;
  const char* symbol;
  std::uint32_t grid_block_and_cluster[9];
  std::uint64_t grid_id;
  void* handle;
};

struct node_data {
  CUgraphExec graph;
  std::uint32_t launch_id;
  CUgraphNode node;
  CUgraphNodeType type;
  launch_data launch;  // of a kernel node
};

using callback = void (*)(void* user, domain of, std::uint32_t event, const void* data);

/// Each throws cugate::error.
void subscribe(callback hear);
void enable(domain of, std::uint32_t event);
void add_patches(const void* fatbin, CUcontext context);
void patch(instruction each, CUmodule module, const char* with);
void apply_patches(CUmodule module);
/// What the patches of this launch get as their first argument.
void pass_data(const launch_data& launch, const void* data);
std::uint64_t address_of(CUmodule module, const char* symbol);

}  // namespace cugate::core::sanitizer
