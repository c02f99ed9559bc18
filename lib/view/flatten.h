// For the loops that every reading goes through: all that they call is compiled into them.
#pragma once

#ifdef __SANITIZE_ADDRESS__
#define LDV_FLATTEN  // With its checks, they would take many minutes to compile.
#else
#define LDV_FLATTEN [[gnu::flatten]]
#endif
