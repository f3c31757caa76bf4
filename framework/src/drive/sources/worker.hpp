// What the sources share whose programs speak io/formats/protocol.hpp. Their other end is front/roles/worker_role.cpp.
#pragma once

#include "drive/supervisor/source.hpp"

namespace cugate::core {

/// One process of a worker, which `call` starts.
attempt run_worker(command call, const request& asked, const std::vector<std::string>& axes, process_starter& start);

}  // namespace cugate::core
