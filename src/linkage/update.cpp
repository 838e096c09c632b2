#include "linkage/update.h"

#include <algorithm>
#include <cmath>

namespace hk {
namespace {

template <class Rule>
double careful_update(double a, double b, double nk, Join join, bool on_roots) {
  if (std::isnan(a) || std::isnan(b)) return kNaN;
  const double largest = std::max({std::fabs(a), std::fabs(b), std::fabs(join.c)});
  if (largest == kInfinity) return kInfinity;
  const int exponent = largest > 0 ? std::ilogb(largest) : 0;
  const auto tamed = [&](double value) {
    value = std::ldexp(value, -exponent);
    return on_roots ? value * value : value;
  };
  join.c = tamed(join.c);
  const double value = Rule::update(tamed(a), tamed(b), nk, join);
  return std::ldexp(on_roots ? std::sqrt(value) : value, exponent);
}

}  // namespace

void Updater::operator()(double* a, const double* b, const double* weights, Index count,
                         const Join& join) const {
  with_rule(linkage, [&](auto rule) {
    using Rule = decltype(rule);
    if (careful && !only_compares(linkage)) {
      for (Index k = 0; k < count; ++k) {
        a[k] = careful_update<Rule>(a[k], b[k], weights[k], join, on_roots);
      }
      return;
    }
    vectorised(wide, [&](auto target) HK_KERNEL {
      for_each_value<Vec<decltype(target)>>(count, [=](auto at) HK_KERNEL {
        at.put(a, Rule::update(at(a), at(b), at(weights), join));
      });
    });
  });
}

}  // namespace hk
