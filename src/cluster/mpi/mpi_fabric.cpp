// The only file that calls MPI. It makes no collective call, and none that waits: those spin.
#include <mpi.h>
// After mpi.h, which it needs.
#include <mpi-ext.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "cluster/fabric.h"
#include "cluster/mpi/launcher.h"

namespace motu::cluster {
namespace {

using namespace std::chrono_literals;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// Open MPI reads its parameters from the environment, where `mpiexec --mca` has put the user's.
void choose_parameters() {
  const auto prefer = [](const char* name, const char* value) { setenv(name, value, /*overwrite=*/0); };
  // Otherwise `MPI_Finalize` waits for all ranks, the stopped and the dead too.
  setenv("OMPI_MCA_async_mpi_finalize", "1", /*overwrite=*/1);
  // With more ranks than cores, each poll would give a whole time slice to a thread that renders.
  prefer("OMPI_MCA_mpi_yield_when_idle", "0");
#ifdef __SANITIZE_ADDRESS__
  prefer("OMPI_MCA_memory", "^patcher");  // It would overwrite the sanitizer's own `mmap`.
#endif

  const std::string_view ranks = variable("OMPI_COMM_WORLD_SIZE");
  if (ranks.empty() || ranks != variable("OMPI_COMM_WORLD_LOCAL_SIZE")) return;
  // On one node, the search for network cards would only cost over a second.
  prefer("OMPI_MCA_pml", "ob1");
  if (!variable("OMPI_MCA_btl").empty()) return;
  // A rank that dies while it writes to shared memory can leave the reader spinning.
  const bool may_lose_ranks = variable("OMPI_MCA_mpi_ft_enable") == "1";
  prefer("OMPI_MCA_btl", may_lose_ranks ? "self,tcp" : "self,sm,tcp");
  if (variable("OMPI_MCA_btl_tcp_if_exclude").empty()) prefer("OMPI_MCA_btl_tcp_if_include", "lo");
}

void require(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw std::runtime_error("MPI failed: " + std::string(text, length));
}

class MpiFabric final : public Fabric {
 public:
  MpiFabric() {
    choose_parameters();
    int provided = 0;
    require(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided));
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    int *tolerates = nullptr, is_set = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPIX_FT, static_cast<void*>(&tolerates), &is_set);
    has_ulfm_ = is_set && *tolerates;
  }

  Rank rank() const override { return rank_; }
  int size() const override { return size_; }

  void start_sending(Rank to, std::string packet) override {
    Transfer& transfer = sending_[to].emplace_back(std::move(packet));
    if (MPI_Isend(transfer.bytes.data(), static_cast<int>(transfer.bytes.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD,
                  &transfer.request) != MPI_SUCCESS)
      deaths_.push_back(to);
  }

  Load under_way(Rank to) const override {
    const auto found = sending_.find(to);
    if (found == sending_.end()) return {};
    Load load{found->second.size()};
    for (const Transfer& transfer : found->second) load.bytes += transfer.bytes.size();
    return load;
  }

  News poll() override {
    News news;
    start_receiving();
    complete(receiving_, [&](Rank from, std::string&& bytes) { news.packets.push_back({from, std::move(bytes)}); });
    complete(sending_, [&](Rank, std::string&&) { news.has_sent = true; });
    if (has_ulfm_ && std::chrono::steady_clock::now() > next_roll_call_) find_deaths();
    for (const Rank dead : deaths_) {
      for (Transfers* transfers : {&sending_, &receiving_})
        if (auto node = transfers->extract(dead)) abandoned_.push_back(std::move(node));
    }
    news.deaths.swap(deaths_);
    return news;
  }

  void wake_all() override { continue_job(); }

  void close(std::span<const Rank> stragglers, int exit_code) override {
    // Some transports wait for all ranks whatever they are told.
    const std::jthread watchdog([exit_code](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      if (!std::condition_variable_any().wait_for(lock, stop, 10s, [&] { return stop.stop_requested(); }))
        MPI_Abort(MPI_COMM_WORLD, exit_code);
    });
    if (!stragglers.empty() && !dismiss_ranks(stragglers)) MPI_Abort(MPI_COMM_WORLD, exit_code);
    MPI_Finalize();
  }

 private:
  struct Transfer {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  /// A deque never moves its items, which MPI points into.
  using Transfers = std::map<Rank, std::deque<Transfer>>;

  /// Each packet gets a buffer of its own, so a sender that stops halfway holds up no other.
  void start_receiving() {
    constexpr int most_packets = 256;
    // A probe that finds nothing reads the network afterwards, so only the second in a row says that nothing has come.
    for (int misses = 0, packets = 0; misses < 2 && packets < most_packets;) {
      MPI_Message message = MPI_MESSAGE_NULL;
      MPI_Status status;
      int has_come = 0, size = 0;
      const int result = MPI_Improbe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_come, &message, &status);
      if (result != MPI_SUCCESS && has_ulfm_) return find_deaths();
      require(result);
      misses = has_come ? 0 : misses + 1;
      if (!has_come) continue;
      ++packets;
      MPI_Get_count(&status, MPI_BYTE, &size);
      Transfer& transfer = receiving_[status.MPI_SOURCE].emplace_back(std::string(size, 0));
      if (MPI_Imrecv(transfer.bytes.data(), size, MPI_BYTE, &message, &transfer.request) != MPI_SUCCESS)
        deaths_.push_back(status.MPI_SOURCE);
    }
  }

  void complete(Transfers& transfers, const auto& use) {
    for (auto& [peer, queue] : transfers) {
      for (int is_done = 0; !queue.empty() && std::ranges::count(deaths_, peer) == 0; queue.pop_front()) {
        if (MPI_Test(&queue.front().request, &is_done, MPI_STATUS_IGNORE) != MPI_SUCCESS) {
          deaths_.push_back(peer);
          break;
        }
        if (!is_done) break;
        use(peer, std::move(queue.front().bytes));
      }
    }
    std::erase_if(transfers, [](const auto& item) { return item.second.empty(); });
  }

  /// Until a death is acknowledged, no probe for any source succeeds.
  void find_deaths() {
    next_roll_call_ = std::chrono::steady_clock::now() + 100ms;
    int count = 0;
    require(MPIX_Comm_ack_failed(MPI_COMM_WORLD, size_, &count));
    if (count == known_deaths_) return;
    MPI_Group dead = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
    require(MPIX_Comm_get_failed(MPI_COMM_WORLD, &dead));
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    std::vector<int> places(count), ranks(count);
    std::iota(places.begin(), places.end(), 0);
    MPI_Group_translate_ranks(dead, count, places.data(), world, ranks.data());
    MPI_Group_free(&dead);
    MPI_Group_free(&world);
    deaths_.insert(deaths_.end(), ranks.begin(), ranks.end());
    known_deaths_ = count;
  }

  Rank rank_ = 0;
  int size_ = 0, known_deaths_ = 0;
  bool has_ulfm_ = false;
  std::chrono::steady_clock::time_point next_roll_call_;
  Transfers sending_, receiving_;
  std::deque<Transfers::node_type> abandoned_;  ///< With the dead. MPI may still point into them.
  std::vector<Rank> deaths_;
};

}  // namespace
}  // namespace motu::cluster

motu::cluster::Fabric* motu_mpi_fabric() { return new motu::cluster::MpiFabric; }
