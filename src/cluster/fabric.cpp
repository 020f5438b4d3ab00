#include "cluster/fabric.h"

#include <dlfcn.h>

#include <stdexcept>

namespace motu::cluster {

std::unique_ptr<Fabric> open_mpi_fabric() {
  void* module = dlopen("libmotu_mpi.so", RTLD_NOW | RTLD_GLOBAL);  // Open MPI's own plug-ins need its symbols.
  void* entry = module ? dlsym(module, "motu_mpi_fabric") : nullptr;
  if (!entry) throw std::runtime_error(std::string("cannot load motu's MPI module: ") + dlerror());
  return std::unique_ptr<Fabric>(reinterpret_cast<decltype(&motu_mpi_fabric)>(entry)());
}

}  // namespace motu::cluster
