#include <dlfcn.h>

#include <vector>

#include "usd/module.h"

namespace motu {
namespace {

constexpr const char* module_name = "libmotu_usd.so";

/// Looks where `dlopen` would.
std::filesystem::path find_module() {
  void* const program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  dlinfo(program, RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> folders(size.dls_size / sizeof size + 1, size);
  dlinfo(program, RTLD_DI_SERINFO, folders.data());
  const Dl_serpath* paths = folders[0].dls_serpath;
  for (unsigned i = 0; i < size.dls_cnt; ++i) {
    std::error_code ignored;
    std::filesystem::path file = std::filesystem::path(paths[i].dls_name) / module_name;
    if (std::filesystem::exists(file, ignored)) return file;
  }
  throw std::runtime_error(fmt::format("cannot find {}, motu's USD module, in lib/ beside bin/", module_name));
}

}  // namespace

const std::filesystem::path& usd_module_file() {
  static const std::filesystem::path file = find_module();
  return file;
}

const UsdModule& load_usd_module() {
  void* module = dlopen(usd_module_file().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module ? dlsym(module, "motu_usd_module") : nullptr;
  if (!entry) throw std::runtime_error(std::string("cannot load motu's USD module: ") + dlerror());
  return *reinterpret_cast<decltype(&motu_usd_module)>(entry)();
}

UsdImport import_usd(const std::filesystem::path& file, SceneSink& sink, Diagnostics& diagnostics, InputLog& log,
                     const UsdOptions& options) {
  return load_usd_module().import_stage(file, sink, diagnostics, log, options);
}

void write_demo_usd(const DemoOptions& options, const std::filesystem::path& folder) {
  load_usd_module().write_island(options, folder);
}

}  // namespace motu
