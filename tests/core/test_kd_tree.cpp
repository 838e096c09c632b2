#include <algorithm>

#include "index/kd_nearest.h"
#include "support.h"

namespace hk {

TEST_CASE("a k-d tree finds the neighbours that a scan finds") {
  Numbers tied = random_values();
  for (double& value : tied) value = std::round(6 * value);
  QuietHost host;
  Context context(host, 3, has_wide_vectors());
  for (const Index p : {1, 2, 4, 9}) {
    for (const MatrixView data : {random_rows(17, p), random_rows(700, p), rows_of(tied, 300, p)}) {
      CAPTURE(p);
      CAPTURE(data.rows);
      const KdTree tree(data, Norm({}), context);
      std::vector<Index> rows(tree.order().begin(), tree.order().end());
      const NeighbourLists lists = few_nearest(tree, context);
      Index wrong = 0;
      for (Index slot = 0; slot < data.rows; ++slot) {
        Numbers squares(data.rows);
        for (Index other = 0; other < data.rows; ++other) {
          for (Index k = 0; k < p; ++k)
            squares[other] += std::pow(data(rows[slot], k) - data(other, k), 2);
        }
        std::sort(squares.begin(), squares.end());
        // The first is the point itself. Nothing off a list may lie within its radius.
        wrong += std::fabs(lists.of(slot)[0].distance - squares[1]) > 1e-12 * squares[1];
        wrong += lists.radius(slot) > (1 + 1e-12) * squares[lists.length() + 1];
      }
      CHECK(wrong == 0);
      std::sort(rows.begin(), rows.end());
      CHECK(bool(rows == sequence(data.rows)));
    }
  }
}

TEST_CASE("the probe tells where a k-d tree prunes") {
  QuietHost host;
  Context context(host, 1, false);
  CHECK(kd_search_within(KdTree(random_rows(3000, 2), Norm({}), context), 20, false, context));
  CHECK_FALSE(
      kd_search_within(KdTree(random_rows(3000, 30), Norm({}), context), 20, false, context));
}

}  // namespace hk
