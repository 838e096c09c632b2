#include "metric/distance_rows.h"

#include "metric/triangle.h"

namespace hk {

void StoredRows::read(Index row, std::vector<double>& /*room*/, double* out) const {
  const Index own = objects_[row];
  const Offset origin = row_origin(n_, own);
  for (Index later = row + 1; later < count_of(objects_); ++later) {
    const Index other = objects_[later];
    *out++ = other > own ? values_[origin + other] : values_[row_origin(n_, other) + own];
  }
}

void write_rows(const DistanceRows& rows, Index n, double* out, Context& context) {
  std::vector<std::vector<double>> rooms(context.threads());
  for_each_row(n, context, [&](Index row, int worker) {
    rows.read(row, rooms[worker], out + (row_origin(n, row) + row + 1));
  });
}

}  // namespace hk
