#pragma once

#include <vector>

#include "core/model/account.hpp"

namespace cugate::core {

/// The stretches of a traced call that the guilty rows of its account stand for. A guilty gap gives the times in which
/// the device was idle.
std::vector<span> guilty_spans(const std::vector<span>& spans, const std::vector<account_row>& account);

}  // namespace cugate::core
