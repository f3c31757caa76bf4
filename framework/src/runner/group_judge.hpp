#pragma once

#include <vector>

#include "evidence/group_judge.hpp"
#include "runner/case_judge.hpp"

namespace cugate::core {

inline std::vector<case_verdicts> judge_group(case_judge& judge, const std::vector<case_record>& records) {
  std::vector<result> wholes;
  wholes.reserve(records.size());
  for (const auto& record : records) wholes.push_back(record.whole());
  return judge_group(judge, wholes);
}

}  // namespace cugate::core
