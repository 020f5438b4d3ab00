#include "scene/object_packing.h"

#include <malloc.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <memory>

#include "motu/error.h"
#include "scene/branch_tree.h"
#include "scene/piece_plan.h"

namespace motu {
namespace {

/// The pages of freed drafts would stay with the heap, while the block takes new ones.
void release_free_heap() { malloc_trim(0); }

/// One object on its way into the block. Its lines are contiguous, so no other may be given any between its first and
/// its last.
class ObjectWriter {
 public:
  ObjectWriter(const Drafts& drafts, DraftObject& object, Block& block, std::size_t piece_primitives)
      : drafts_(drafts),
        object_(object),
        packed_(object.packed),
        block_(block),
        plan_(drafts, object, block.data(), piece_primitives),
        branches_(plan_.pieces.size()) {}

  std::size_t pieces() const { return branches_.size(); }

  std::shared_ptr<PiecePlan> plan(std::size_t piece) {
    return std::make_shared<PiecePlan>(plan_, std::move(plan_.pieces[piece]), pieces() == 1);
  }

  /// For each piece in turn. Returns its first line in the object.
  std::uint32_t allot(std::size_t piece, const PiecePlan& plan) {
    if (piece == 0) {
      packed_.line = static_cast<std::uint32_t>(block_.size() / line_bytes);
      packed_.totals = plan_.totals();
      append(plan_.table_lines());
    }
    packed_.totals.add(plan.totals());
    packed_.stack_depth = std::max(packed_.stack_depth, plan.stack_depth());
    return append(plan.lines());
  }

  void write(std::size_t piece, const PiecePlan& plan, std::uint32_t line) {
    if (piece == 0) plan_.write_tables(start());
    if (pieces() > 1) {
      branches_[piece] = plan.write_branches(start(), line);
      return;
    }
    packed_.box = plan.write(start(), line);
    packed_.root = make_ref(line, Kind::node);
  }

  void finish() {
    if (pieces() > 1) join_pieces();
    if (pieces() > 0) {
      const auto& root = *reinterpret_cast<const Node*>(start() + byte_offset(packed_.root));
      packed_.start = root.count == 1 ? root.child_ref(packed_.root, 0) : packed_.root;
      int deepest_stack = 0;
      for (const DraftContent& content : object_.contents) {
        const PackedObject& child = drafts_[content.object].packed;
        if (content.instances == 0) continue;
        packed_.levels = std::max(packed_.levels, 1 + child.levels);
        deepest_stack = std::max(deepest_stack, child.stack_depth);
      }
      packed_.stack_depth += deepest_stack;
    }
    object_.free_parts();
  }

 private:
  std::byte* start() const { return block_.data() + packed_.line * line_bytes; }

  std::uint32_t append(std::uint64_t lines) {
    if (packed_.lines + lines > max_object_lines)
      throw Error("the object \"{}\" takes over 16 GiB, which is the limit", object_.name);
    block_.append(lines);
    return std::exchange(packed_.lines, packed_.lines + lines);
  }

  void join_pieces() {
    std::vector<const Branch*> all;
    for (const std::vector<Branch>& branches : branches_)
      for (const Branch& branch : branches) all.push_back(&branch);
    const BranchTree top(std::move(all), packed_.totals.moves, TreeRole::top);
    const std::uint32_t line = append(top.lines());
    packed_.box = top.write_over(start(), line);
    packed_.root = make_ref(line, Kind::node);
    packed_.stack_depth += top.stack_depth();
    packed_.totals.bytes.nodes += top.node_lines() * line_bytes;
  }

  const Drafts& drafts_;
  DraftObject& object_;
  PackedObject& packed_;
  Block& block_;
  ObjectPlan plan_;
  std::vector<std::vector<Branch>> branches_;  ///< For each piece.
};

/// Packs one large object, or small ones that do not contain each other. Pieces are built side by side, get their
/// lines in order, and are freed as soon as they are written.
void pack_batch(Drafts& drafts, std::span<const std::uint32_t> batch, Block& block, std::size_t piece_primitives) {
  std::vector<std::unique_ptr<ObjectWriter>> writers(batch.size());
  tbb::parallel_for(std::size_t{0}, batch.size(), [&](std::size_t i) {
    writers[i] = std::make_unique<ObjectWriter>(drafts, drafts[batch[i]], block, piece_primitives);
  });

  struct Job {
    ObjectWriter* writer;
    std::size_t piece;
    std::shared_ptr<PiecePlan> plan;
    std::uint32_t line = 0;
  };
  std::size_t next_writer = 0, next_piece = 0;
  // An exception that left a stage would cancel the loops inside the other pieces, which cannot go on from half a
  // result.
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
  const auto take = [&](tbb::flow_control& control) -> Job {
    for (; next_writer < writers.size() && !failed; ++next_writer, next_piece = 0) {
      if (next_piece < writers[next_writer]->pieces()) return {writers[next_writer].get(), next_piece++};
    }
    control.stop();
    return {};
  };
  const auto plan = [](Job job) {
    job.plan = job.writer->plan(job.piece);
    return job;
  };
  const auto allot = [&](Job job) -> Job {
    if (failed) return {};
    try {
      job.line = job.writer->allot(job.piece, *job.plan);
      return job;
    } catch (...) {
      failure = std::current_exception();
      failed = true;
      return {};
    }
  };
  const auto write = [](const Job& job) {
    if (job.piece % 16 == 15) release_free_heap();
    if (job.plan) job.writer->write(job.piece, *job.plan, job.line);
  };
  constexpr int most_large_pieces = 32;  // Bounds the scratch memory; more threads share the work inside them.
  const std::size_t in_flight =
      std::max<std::size_t>(batch.size(), std::min(1 + tbb::this_task_arena::max_concurrency(), most_large_pieces));
  tbb::parallel_pipeline(in_flight, tbb::make_filter<void, Job>(tbb::filter_mode::serial_in_order, take) &
                                        tbb::make_filter<Job, Job>(tbb::filter_mode::parallel, plan) &
                                        tbb::make_filter<Job, Job>(tbb::filter_mode::serial_in_order, allot) &
                                        tbb::make_filter<Job, void>(tbb::filter_mode::parallel, write));
  if (failure) std::rethrow_exception(failure);
  tbb::parallel_for(std::size_t{0}, batch.size(), [&](std::size_t i) {
    writers[i]->finish();
    writers[i].reset();
  });
}

}  // namespace

// Memory spent on an object is shared by all its uses, so those shown most get most; but a large scene cannot afford
// much.
void allow_cuts(Drafts& drafts, std::span<const std::uint32_t> objects) {
  const auto quads = [&](std::uint32_t id) { return static_cast<double>(drafts[id].geometry.quads.size()); };
  const auto wanted = [&](std::uint32_t id) { return std::min(0.05 * drafts[id].uses, 2.) * quads(id); };
  const auto wanted_by_curves = [&](std::uint32_t id) {
    const auto segments = static_cast<double>(drafts[id].curves.size());
    return std::min(std::clamp(0.05 * (drafts[id].uses - 1), 0., 4.) * segments, 1e6);
  };
  constexpr double affordable = 4e6;  // Of each kind.
  double all_quads = 0, all_wanted = 0, all_wanted_by_curves = 0;
  for (const std::uint32_t id : objects) {
    all_quads += quads(id);
    all_wanted += wanted(id);
    all_wanted_by_curves += wanted_by_curves(id);
  }
  const double share = std::min((affordable + 0.05 * all_quads) / all_wanted, 1.);
  for (const std::uint32_t id : objects) {
    drafts[id].spare_quads = static_cast<std::size_t>(share * wanted(id));
    drafts[id].spare_curve_pieces = std::min(affordable / all_wanted_by_curves, 1.) * wanted_by_curves(id);
  }
}

void pack_objects(Drafts& drafts, std::span<const std::uint32_t> order, Block& block, std::size_t piece_primitives) {
  std::vector<int> heights(drafts.size());
  std::vector<std::vector<std::uint32_t>> by_height;
  for (const std::uint32_t id : order) {
    for (const DraftContent& content : drafts[id].contents)
      heights[id] = std::max(heights[id], 1 + heights[content.object]);
    // After the objects that are only kept, too: the lines of edits must be within reach of its nodes.
    if (drafts[id].is_world) heights[id] = std::max(heights[id], static_cast<int>(by_height.size()));
    by_height.resize(std::max<std::size_t>(by_height.size(), heights[id] + 1));
    by_height[heights[id]].push_back(id);
  }
  const auto is_large = [&](std::uint32_t id) { return ObjectPlan::is_large(drafts[id], piece_primitives); };
  const std::size_t batch_primitives = 16 * piece_primitives;  // Bounds the scratch memory.
  for (std::span<const std::uint32_t> left : by_height) {
    while (!left.empty()) {
      std::size_t count = 0;
      for (std::size_t held = 0; count < left.size() && held < batch_primitives && !is_large(left[count]); ++count)
        held += 64 + drafts[left[count]].primitives();
      if (count < left.size()) release_free_heap();
      count = std::max<std::size_t>(count, 1);
      pack_batch(drafts, left.first(count), block, piece_primitives);
      left = left.subspan(count);
    }
  }
}

}  // namespace motu
