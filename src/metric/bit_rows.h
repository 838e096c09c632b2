// Complete rows of zeros and ones, packed into words. Their binary distance takes one count of bits
// for each word.
#pragma once

#include <cstdint>
#include <vector>

#include "base/context.h"

namespace hk {

class BitRows {
 public:
  BitRows(MatrixView rows, Context& context);

  // From `rows` to `columns` of `others`, a line every `stride` values.
  void lines(Span<const Index> rows, const BitRows& others, Span<const Index> columns, double* out,
             Offset stride, bool wide) const;
  // Drops all other rows. `kept` is increasing.
  void keep(Span<const Index> kept);

 private:
  const std::uint64_t* words(Offset row) const { return words_.data() + row * width_; }

  Offset width_;
  Buffer<std::uint64_t> words_;
  std::vector<Index> ones_;
};

}  // namespace hk
