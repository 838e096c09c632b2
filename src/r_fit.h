// Conversions for the bindings that fit trees.
#pragma once

#include "engine/request.h"
#include "r_session.h"
#include "tree/merges.h"

namespace hk {

// For n objects. `method` is from R's method_for(), and `weights` may be NULL.
Request request_of(SEXP method, SEXP weights, Index n);
// The same for rows under `measure`, within `memory` bytes.
Request request_of(SEXP method, SEXP weights, Index n, Measure measure, SEXP memory);

// An unnamed list of `merge`, `height` and `order`.
SEXP tree_fields(const Merges& merges, Context& context);

}  // namespace hk
