#pragma once

#include <concepts>
#include <list>
#include <mutex>
#include <string>
#include <unordered_map>

#include "core/base/index.h"

namespace voxscope {

/// Keeps the most recently used items whose costs fit a budget. Safe to share between threads.
template <class Item>
class LruCache {
 public:
  explicit LruCache(Index budget) : budget_(budget) {}

  /// `make` runs unlocked, so two threads may both make an item.
  template <class Make>
  Item get(const std::string& key, Index cost, const Make& make) {
    return get(key, make, [cost](const Item&) { return cost; });
  }

  /// The same, with a cost that is known once the item is made.
  template <class Make, class Cost>
    requires std::invocable<Make>
  Item get(const std::string& key, const Make& make, const Cost& cost_of) {
    {
      const std::scoped_lock lock(mutex_);
      if (const auto found = by_key_.find(key); found != by_key_.end()) {
        entries_.splice(entries_.begin(), entries_, found->second);
        return found->second->item;
      }
    }
    Item item = make();
    const Index cost = cost_of(item);
    const std::scoped_lock lock(mutex_);
    if (cost > budget_ || by_key_.contains(key)) return item;
    entries_.push_front({key, cost, item});
    by_key_[key] = entries_.begin();
    for (spent_ += cost; spent_ > budget_; entries_.pop_back()) {
      spent_ -= entries_.back().cost;
      by_key_.erase(entries_.back().key);
    }
    return item;
  }

  template <class Visit>
  void for_each(const Visit& visit) {
    const std::scoped_lock lock(mutex_);
    for (const Entry& entry : entries_) visit(entry.item);
  }

  /// Drops each item for which `unwanted` is true.
  template <class Test>
  void erase_if(const Test& unwanted) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const Entry& entry) {
      if (!unwanted(entry.item)) return false;
      spent_ -= entry.cost;
      by_key_.erase(entry.key);
      return true;
    });
  }

 private:
  struct Entry {
    std::string key;
    Index cost;
    Item item;
  };

  Index budget_;
  Index spent_ = 0;
  std::mutex mutex_;
  std::list<Entry> entries_;  // Most recently used first.
  std::unordered_map<std::string, typename std::list<Entry>::iterator> by_key_;
};

}  // namespace voxscope
