// Include before Highway. The kernels use operators, which vectors of no fixed size lack, so
// processors with SVE run the NEON ones.
#pragma once

#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
