// CUPTI and the driver, loaded on first use: linking them would slow every start, and stop a test from starting on a
// machine that lacks them.
#pragma once

#include <cupti.h>

namespace cugate::core {

/// Both throw cugate::error.
void* cupti_symbol(const char* name);
void* driver_symbol(const char* name);
void check_cupti(CUptiResult status, const char* call);

}  // namespace cugate::core

#define CUGATE_CUPTI(function) reinterpret_cast<decltype(&(function))>(::cugate::core::cupti_symbol(#function))
#define CUGATE_CUPTI_CALL(function, ...) ::cugate::core::check_cupti(CUGATE_CUPTI(function)(__VA_ARGS__), #function)
#define CUGATE_DRIVER(function) reinterpret_cast<decltype(&(function))>(::cugate::core::driver_symbol(#function))
