// The operators that make rows of their own.
#pragma once

#include "view/f2/group_operator.h"

namespace ldv::f2 {

enum class Total { kSum, kAverage, kCount, kFuse };

// One row, named after the group.
F2Operator total(Total kind);
// Whatever a user's function makes of all the group's rows.
F2Operator custom(op::F2 function);

}  // namespace ldv::f2
