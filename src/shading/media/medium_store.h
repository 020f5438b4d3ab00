#pragma once
#include <cstddef>
#include <vector>

#include "packed/medium_records.h"

namespace motu {

/// Owns a scene's media.
class MediumStore {
 public:
  static constexpr std::int64_t max_voxels = 1 << 30;

  /// Throws `Error` if a value is out of range. Negative coefficients and voxels count as 0.
  MediumId add(const Medium& medium);

  std::size_t size() const { return records_.size(); }
  std::uint64_t bytes() const { return records_.size() * sizeof(MediumRecord) + values_.size() * sizeof(float); }
  /// Points `table` to the arrays.
  void describe(MediumTable& table) const {
    visit_arrays(table, [](auto& pointer, const auto& vector) { pointer = vector.data(); });
  }

  /// For the scene cache: calls `visit(pointer, vector)` for each array of the table.
  void visit_arrays(MediumTable& table, auto&& visit) const {
    visit(table.records, records_);
    visit(table.values, values_);
  }

 private:
  void add_pattern(const Voxels& voxels, MediumRecord& record);
  void add_pattern(const Cloud& cloud, MediumRecord& record);
  template <class Value>
  std::int64_t add_grid(std::span<const Value> voxels, const MediumRecord& record);
  void add_majorants(MediumRecord& record);

  std::vector<MediumRecord> records_;
  std::vector<float> values_;
};

}  // namespace motu
