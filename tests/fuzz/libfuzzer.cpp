// The entry points that libFuzzer calls, for the target that MOTU_FUZZ_TARGET names.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/prctl.h>
#include <tbb/global_control.h>

#include <algorithm>

#include "fuzz/mutator.h"
#include "motu/error.h"
#include "support/scratch_folder.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

struct Fuzzing {
  tbb::global_control one_thread{tbb::global_control::max_allowed_parallelism, 1};
  motu::fuzz::Target target = motu::fuzz::MOTU_FUZZ_TARGET();
  motu::fuzz::Mutator mutator{target};
  motu::testing::ScratchFolder folder;
  std::vector<std::string> words;
  std::vector<char*> arguments;
};

Fuzzing& fuzzing() {
  static Fuzzing state;
  return state;
}

}  // namespace

/// As under a memory cap: a library's `malloc` of a size from the file may fail, and a huge `new` is a fault.
extern "C" [[gnu::visibility("default")]] const char*
__asan_default_options() {  // NOLINT(bugprone-reserved-identifier)
  return "max_allocation_size_mb=512:allocator_may_return_null=1";
}

/// USD never frees its registries and tokens.
extern "C" [[gnu::visibility("default")]] const char*
__lsan_default_suppressions() {  // NOLINT(bugprone-reserved-identifier)
  return "leak:libusd_";
}

/// Adds the defaults before the user's options and, unless single inputs are to be run again, the seeds after the
/// user's corpus.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // Clearing huge pages would take most of the time.
  auto& [one_thread, target, mutator, folder, words, arguments] = fuzzing();
  const std::string dictionary = folder.write("words", fmt::format("\"{}\"\n", fmt::join(mutator.words(), "\"\n\"")));
  words = {**argv, "-dict=" + dictionary, "-max_len=8192", "-timeout=20",
           "-artifact_prefix=" + (std::filesystem::current_path() / "").string()};
  words.insert(words.end(), *argv + 1, *argv + *argc);
  if (std::none_of(*argv + 1, *argv + *argc, [](const char* word) { return std::filesystem::is_regular_file(word); })) {
    for (std::size_t i = 0; i < target.seeds.size(); ++i) folder.write(fmt::format("seeds/{}", i), target.seeds[i]);
    words.push_back(folder.path() / "seeds");
  }
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  *argc = static_cast<int>(words.size());
  *argv = arguments.data();
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, room);
  return fuzzing().mutator.mutated({data, data + size}, seed).copy(reinterpret_cast<char*>(data), room);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  fuzzing().target.read({reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const motu::Error&) {
  return 0;
}
