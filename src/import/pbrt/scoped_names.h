#pragma once
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace motu::pbrt {

/// Numbers by name, where later meanings can be undone. A scope costs nothing until it defines something.
class ScopedNames {
 public:
  static constexpr int none = -1;

  int find(const std::string& name) const {
    const auto entry = numbers_.find(name);
    return entry == numbers_.end() ? none : entry->second;
  }

  void define(const std::string& name, int number) {
    int& meaning = numbers_.try_emplace(name, none).first->second;
    if (meaning != number) history_.emplace_back(&meaning, std::exchange(meaning, number));
  }

  std::size_t mark() const { return history_.size(); }

  void undo_to(std::size_t mark) {
    for (; history_.size() > mark; history_.pop_back()) *history_.back().first = history_.back().second;
  }

 private:
  std::unordered_map<std::string, int> numbers_;
  std::vector<std::pair<int*, int>> history_;
};

}  // namespace motu::pbrt
