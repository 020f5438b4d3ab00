// Each returns the exit code, or throws.
#pragma once
#include "cli/options.h"

namespace motu::cli {

int run(const RenderCommand& command);
int run(const BakeCommand& command);
int run(const ViewCommand& command);
int run(const InfoCommand& command);
int run(const BenchCommand& command);
int run(const DemoCommand& command);
int run(const CacheCommand& command);
int run(const MergeCommand& command);
int run(const Invocation& invocation);

/// What `work` returns. If it throws, this says why.
int exit_code_of(const std::function<int()>& work);

}  // namespace motu::cli
