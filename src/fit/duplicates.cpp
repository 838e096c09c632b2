#include "fit/duplicates.h"

#include <algorithm>
#include <cstring>
#include <string_view>

namespace hk {

Distinct fold_duplicates(const Rows& rows, std::vector<double> weights, Context& context) {
  const Index n = rows.size();
  const auto bytes = [&](Index row) {
    return std::string_view(reinterpret_cast<const char*>(rows[row]),
                            rows.dimension() * sizeof(double));
  };
  const Buffer<std::uint32_t> hashes(n);
  context.parallel_each(n, 5.0 + rows.dimension(), [&](Index row) {
    hashes[row] = static_cast<std::uint32_t>(std::hash<std::string_view>()(bytes(row)));
  });
  struct Slot {
    Index row;
    std::uint32_t hash;
  };
  Offset size = 4;
  while (size < Offset{2} * n) size *= 2;
  const Buffer<Slot> table(size);
  std::fill_n(table.data(), size, Slot{kNone, 0});
  Distinct result;
  result.rows.reserve(n);
  for (Index row = 0; row < n; ++row) {
    if (row % 65536 == 0) context.checkpoint();
    __builtin_prefetch(&table[hashes[std::min(row + 16, n - 1)] & (size - 1)]);
    Offset place = hashes[row] & (size - 1);
    while (table[place].row != kNone &&
           (table[place].hash != hashes[row] || bytes(table[place].row) != bytes(row))) {
      place = (place + 1) & (size - 1);
    }
    if (table[place].row == kNone) {
      table[place] = {row, hashes[row]};
      result.rows.push_back(row);
    } else {
      weights[table[place].row] += weights[row];
      result.repeats.push_back({table[place].row, row, 0});
    }
  }
  result.weights = result.repeats.empty() ? std::move(weights) : gather(weights, result.rows);
  return result;
}

}  // namespace hk
