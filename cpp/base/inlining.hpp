// In a module of this size compilers stop inlining, and a call inside an inner loop halves its
// speed.
#pragma once

// ORDSTAT_INLINE marks a step of a loop. ORDSTAT_LOOP marks a loop: it stays a function of its own,
// and everything that it calls is inlined into it. ORDSTAT_KEEP_LOOP keeps a loop over a few lanes
// from being unrolled before it can be vectorised. ORDSTAT_APART marks a slow step, which would
// only lengthen the build if each caller had a copy.
#if defined(_MSC_VER)
#define ORDSTAT_INLINE __forceinline
#define ORDSTAT_LOOP __declspec(noinline)
#define ORDSTAT_KEEP_LOOP
#define ORDSTAT_APART __declspec(noinline)
#else
#define ORDSTAT_INLINE inline __attribute__((always_inline))
#define ORDSTAT_LOOP __attribute__((flatten, noinline))
#define ORDSTAT_KEEP_LOOP _Pragma("GCC unroll 1")
#define ORDSTAT_APART __attribute__((noinline))
#endif
