// The dense linear algebra that the core asks for, from Armadillo.
#pragma once

#include "analysis/series.h"

namespace hk {

const Algebra& armadillo();

}  // namespace hk
