#pragma once
#include <deque>

#include "import/read_pool.h"
#include "usd/stage/gprim_reader.h"
#include "usd/stage/group.h"
#include "usd/stage/walk.h"

namespace motu::usd {

/// Reads gprims ahead on other threads, and adds them on this one, in order. When a gprim is added, among other calls
/// to the sink, does not depend on the number of threads.
class ShapeQueue {
 public:
  /// `walk` must outlive the queue.
  explicit ShapeQueue(const Walk& walk) : walk_(walk) {}

  /// `parent` must last until the next `flush`.
  void push(const UsdPrim& prim, PrimKind kind, std::shared_ptr<const Inherited> outer, const Verdict& verdict,
            Group& parent);
  void flush();

  bool has_emitters() const { return has_emitters_; }

 private:
  class PrimWardrobe;

  struct Job {
    UsdPrim prim;
    PrimKind kind;
    std::shared_ptr<const Inherited> outer;
    Verdict verdict;
    Group* parent;
  };
  struct Batch {
    std::vector<Job> jobs;
    std::vector<Gprim> gprims;  ///< Of the first jobs: reading ahead stops at large ones.
    ReadPool::Job reading;
  };

  void start_batch();
  void add_oldest_batch();
  void add(const Job& job, Gprim& gprim);
  /// Sets a mesh's level, and returns about how many points the gprim will have.
  double refined_size(Gprim& gprim);
  void leave_to_frames(const Job& job, Gprim& gprim);

  const Walk& walk_;
  std::optional<int> level_;
  bool has_emitters_ = false;
  /// The last that was worked out for a gprim with no such primvars of its own.
  std::optional<std::pair<InheritedPrimvars, Visibility>> inherited_visibility_;
  std::vector<Job> waiting_;
  ReadPool pool_;
  std::deque<Batch> batches_;
};

}  // namespace motu::usd
