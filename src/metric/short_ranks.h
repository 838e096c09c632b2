// Spearman's correlation between complete rows, from ranks held as 16-bit integers. Their
// products are exact, and take a quarter of the room and less of the time that doubles do.
#pragma once

#include "base/context.h"

namespace hk {

class ShortRanks {
 public:
  // Shorter rows gain nothing. In longer ones, a quarter of the products could overflow 32 bits.
  static bool suit(Index columns) { return columns >= 64 && columns <= 2040; }

  // `doubled` holds twice each rank, row by row. No row is constant.
  ShortRanks(const Index* doubled, Index rows, Index columns, Context& context);

  // 1 - correlation, for `rows` against `columns` of `others`, a line every `stride` values.
  void lines(Span<const Index> rows, const ShortRanks& others, Span<const Index> columns,
             double* out, Offset stride, bool wide) const;

  // Drops all other rows. `kept` is increasing.
  void keep(Span<const Index> kept);

 private:
  std::int16_t* row(Index index) const { return values_.data() + index * width_; }

  Offset width_;                 // padded with zeros to whole vectors
  Buffer<std::int16_t> values_;  // centred
  std::vector<double> shrink_;   // one over the length of each row
};

}  // namespace hk
