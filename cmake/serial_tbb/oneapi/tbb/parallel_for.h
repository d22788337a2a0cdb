#pragma once

namespace tbb {

/// Backwards, so that a task that counts on the one before it fails here too.
template <class Index, class Body>
void parallel_for(Index first, Index last, const Body& body) {
  while (last > first) body(--last);
}

}  // namespace tbb
