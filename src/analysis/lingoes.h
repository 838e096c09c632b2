// The least constant that makes distances Euclidean when it is added to all their squares
// (Lingoes 1971, doi:10.1007/BF02291398).
#pragma once

#include "metric/triangle.h"

namespace hk {

// It is the greatest eigenvalue of the squares, centred by row and column. The method of Lanczos
// (1950) finds that in some dozens of passes over the distances, where a full decomposition would
// take cubic time. NaN if a distance is not finite.
double lingoes_constant(const Triangle& distances, Context& context);

}  // namespace hk
