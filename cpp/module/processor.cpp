// Which builds of the kernels this processor and its operating system can run. It is a module of
// its own, built without any instruction set's flags, so it is safe to load before the others.

#include <nanobind/nanobind.h>

#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>
#endif

namespace {

struct Processor {
  bool avx2 = false, avx512 = false;
};

Processor this_processor() {
  Processor has;
#if defined(_MSC_VER) && defined(_M_X64)
  int highest[4], basic[4], extended[4];
  __cpuid(highest, 0);
  __cpuid(basic, 1);
  if (highest[0] < 7 || !(basic[2] >> 27 & 1)) return has;  // bit 27: the system saves vectors
  __cpuidex(extended, 7, 0);
  const auto all = [](unsigned long long bits, unsigned wanted) {
    return (bits & wanted) == wanted;
  };
  has.avx2 = all(_xgetbv(0), 0x06) && all(extended[1], 0x128);  // BMI, AVX2, BMI2
  has.avx512 = has.avx2 && all(_xgetbv(0), 0xE6) && all(extended[1], 0xD0030000);  // F DQ CD BW VL
#elif defined(__x86_64__)
  has.avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
             __builtin_cpu_supports("bmi2");
  has.avx512 = has.avx2 && __builtin_cpu_supports("avx512f") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512vl");
#endif
  return has;
}

}  // namespace

NB_MODULE(processor, module) {
  const Processor has = this_processor();
  module.attr("can_run_avx2") = has.avx2;
  module.attr("can_run_avx512") = has.avx512;
}
