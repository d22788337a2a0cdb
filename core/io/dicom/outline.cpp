// Each edge between inside and outside points so that the inside is on its right, with y downwards. Taking
// the rightmost edge at every corner then closes a loop.

#include "core/io/dicom/outline.h"

#include <algorithm>

namespace voxscope::dicom {
namespace {

// One more is a turn to the right.
enum Heading { east, south, west, north };

// The corners of a box of voxels, row by row.
struct Corners {
  Index left = 0;
  Index top = 0;
  Index width = 0;
  /// A bit for each heading in which an edge leaves the corner.
  std::vector<std::uint8_t> edges;

  Index step(int heading) const { return std::array<Index, 4>{1, width, -1, -width}[heading]; }

  // The edge that two voxels share cancels.
  void add(Index corner, int heading) {
    std::uint8_t& other = edges[corner + step(heading)];
    const int back = 1 << (heading + 2) % 4;
    if ((other & back) != 0) {
      other ^= back;
    } else {
      edges[corner] |= 1 << heading;
    }
  }

  // Calls `visit` with each loop, its top left corner, and whether it goes round a hole.
  void trace(const std::function<void(Loop loop, Index start, bool is_hole)>& visit) const {
    std::vector<std::uint8_t> unused = edges;
    for (Index start = 0; start < std::ssize(edges); ++start) {
      while (unused[start] != 0) {
        const int first = (unused[start] & 1 << east) != 0 ? east : south;
        visit(follow(start, first, unused), start, first == south);
      }
    }
  }

  Loop follow(Index corner, int heading, std::vector<std::uint8_t>& unused) const {
    Loop loop;
    while ((unused[corner] & 1 << heading) != 0) {
      unused[corner] ^= 1 << heading;
      corner += step(heading);
      int next = (heading + 1) % 4;
      while ((edges[corner] & 1 << next) == 0) next = (next + 3) % 4;
      if (next != heading) loop.push_back({left + corner % width, top + corner / width});
      heading = next;
    }
    return loop;
  }
};

Corners corners_of(const std::vector<Run>& runs) {
  Corners corners{.left = runs[0].x.begin, .top = runs[0].y};
  Index right = 0;
  for (const Run& run : runs) {
    corners.left = std::min(corners.left, run.x.begin);
    right = std::max(right, run.x.end);
  }
  corners.width = right - corners.left + 1;
  corners.edges.resize((runs.back().y - corners.top + 2) * corners.width);
  for (const auto& [y, x] : runs) {
    const Index first = (y - corners.top) * corners.width + x.begin - corners.left;
    corners.add(first + corners.width, north);
    corners.add(first + x.size(), south);
    for (Index corner = first; corner < first + x.size(); ++corner) {
      corners.add(corner, east);
      corners.add(corner + corners.width + 1, west);
    }
  }
  return corners;
}

}  // namespace

std::vector<Loop> outline(const std::vector<Run>& runs) {
  const Corners plain = corners_of(runs);
  Corners cut = plain;
  // Above a hole's top left corner all is inside, up to the next edge.
  plain.trace([&](const Loop& /*loop*/, Index corner, bool is_hole) {
    for (bool cutting = is_hole; cutting; cutting = plain.edges[corner] == 0) {
      cut.edges[corner] |= 1 << north;
      corner -= cut.width;
      cut.edges[corner] |= 1 << south;
    }
  });
  std::vector<Loop> loops;
  cut.trace([&](Loop loop, Index /*start*/, bool /*is_hole*/) { loops.push_back(std::move(loop)); });
  return loops;
}

}  // namespace voxscope::dicom
