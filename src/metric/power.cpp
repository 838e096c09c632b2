#include "metric/power.h"

#include <cfloat>
#include <cstring>

namespace hk {

// Tries the host on some numbers. False if it follows neither of the rules that are known here.
bool PowerTable::learn_host() {
  bool plain = true;
  bool multiplies = power_ == 3 || power_ == 4;
  for (int step = 1; step <= 128; ++step) {
    const double x = 0.17 * step;
    const double expected = std::pow(x, power_);
    plain = plain && raise_(x, power_) == expected;
    multiplies =
        multiplies && raise_(x, power_) == (x <= kMostMultiplied ? multiplied(x) : expected);
  }
  multiplies_ = multiplies;
  return plain || multiplies;
}

void PowerTable::build([[maybe_unused]] double largest) {
  if (!learn_host()) return;
#if defined(__GLIBC__) && LDBL_MANT_DIG >= 64
  constexpr std::uint64_t kOctaves = 20;
  if (power_ > 16 || !(largest > 1e-100 && largest < 1e100)) return;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &largest, sizeof bits);
  cells_ = kOctaves << (DBL_MANT_DIG - 1 - kCellShift);
  first_cell_ = (bits >> kCellShift) + 1 - cells_;
  entries_.assign(cells_ + 1, {kNaN, kNaN});
  for (std::uint64_t cell = 0; cell < cells_; ++cell) {
    double middle = 0;
    bits = (first_cell_ + cell) << kCellShift | kHalfCell;
    std::memcpy(&middle, &bits, sizeof bits);
    const long double value = std::pow(static_cast<long double>(middle), power_);
    const auto high = static_cast<double>(value);
    if (high > 1e-60 && high < 1e60) entries_[cell] = {high, static_cast<double>(value - high)};
  }
  long double coefficient = 1;
  for (int k = 0; k < kDegree; ++k) {
    coefficient *= (static_cast<long double>(power_) - k) / (k + 1);
    binomial_[k] = static_cast<double>(coefficient);
  }
  // pow()'s error beyond rounding, and then that of the series, which grows with the power.
  slack_ = DBL_EPSILON * (0.03 + 0.008 * power_);
#endif
}

}  // namespace hk
