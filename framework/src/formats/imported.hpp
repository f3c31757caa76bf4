// What the files of other benchmark tools have in common.
#pragma once

#include <string>
#include <vector>

#include "model/baseline.hpp"
#include "model/result.hpp"

namespace cugate::core {

/// Whether another benchmark tool measured it.
bool is_imported(const description& described);

/// Like summarise(), but an imported run is reduced by the statistic that its setup names. Other tools write a mean or
/// a median in place of the samples, and only on that statistic is such a file comparable to one that has them.
void summarise_as_set_up(result& measured, const std::string& source);

/// Completes the results of one file, each of which has at most one run: prefixes the runs' ids with `file_id`,
/// summarises them, and makes an error of a name that the file uses twice.
void finish_import(std::vector<result>& results, const std::string& file_id, const std::string& source);

/// The work that one call does, from a rate and a time that another tool derived from it. Left out of `work` unless it
/// is a whole number, since anything else differs from run to run.
void recover_work(description& described, const char* kind, double per_second, double seconds);

/// Settles what an imported result leaves to its baseline: whether skipping it fails a strict run, and its work, which
/// is compared only if both sides know it. Other results stay as they are.
void fit_to_baseline(result& measured, const baseline_suite& suite);

}  // namespace cugate::core
