#include "render/targets.h"

#include <dlfcn.h>

#include "motu/render.h"

namespace motu {

std::string_view name_of(Target target) {
  constexpr std::string_view names[] = {"scalar", "portable", "avx2", "avx512"};
  return names[static_cast<int>(target)];
}

bool cpu_supports(Target target) {
#ifdef __x86_64__
  if (target == Target::avx2) return __builtin_cpu_supports("x86-64-v3");
  if (target == Target::avx512) return __builtin_cpu_supports("x86-64-v4");
#endif
  return target == Target::scalar || target == Target::portable;
}

Target best_target() {
  return cpu_supports(Target::avx512) ? Target::avx512 : cpu_supports(Target::avx2) ? Target::avx2 : Target::portable;
}

void require_support(Target target) {
  if (!cpu_supports(target)) {
    throw Error("this CPU cannot run the target {}; its best is {}", name_of(target), name_of(best_target()));
  }
}

const Kernels& load_kernels(Target target) {
  require_support(target);
  const std::string file = "libmotu_kernels_" + std::string(name_of(target)) + ".so";
  void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module ? dlsym(module, "motu_kernels") : nullptr;
  if (!entry) throw std::runtime_error(std::string("cannot load motu's kernels: ") + dlerror());
  return *reinterpret_cast<decltype(&motu_kernels)>(entry)();
}

}  // namespace motu
