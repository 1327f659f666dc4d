// The large headers of others, parsed once for all units. A unit still includes what it uses.
#pragma once

#include <nanobind/nanobind.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "simd/vec.hpp"  // for the intrinsics
