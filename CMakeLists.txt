cmake_minimum_required(VERSION 3.21)
project(ordstat LANGUAGES CXX)

option(ORDSTAT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ORDSTAT_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

# A wheel for all Pythons leaves the code that differs between them to the package nanobind-backend.
if(SKBUILD_SABI_VERSION)
  set(stable_abi BACKEND_MODULE nanobind_backend)
endif()

# One build of the kernels. The remaining arguments are the flags of its instruction set.
function(add_kernels name)
  # In a domain of its own, our settings of nanobind do not reach other extensions.
  nanobind_add_module(${name} NOMINSIZE NB_DOMAIN ordstat_kernels ${stable_abi} cpp/module/module.cpp)
  string(TOUPPER ${name} upper)
  target_include_directories(${name} PRIVATE cpp)
  target_link_libraries(${name} PRIVATE Threads::Threads)
  # A namespace for each build keeps their types apart when several are loaded together.
  target_compile_definitions(${name} PRIVATE ORDSTAT_${upper} ordstat=ordstat_${name})
  target_compile_options(${name} PRIVATE ${ARGN})
  if(MSVC)
    # A mutex that is set up at compile time crashes in an older msvcp140.dll, which another
    # package may have loaded first.
    target_compile_definitions(${name} PRIVATE _DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR)
  else()
    # A fused multiply-add would round differently from NumPy, and from one processor to the next.
    target_compile_options(${name} PRIVATE -ffp-contract=off -fno-trapping-math -Wall -Wextra)
  endif()
  if(ORDSTAT_WARNINGS_AS_ERRORS)
    target_compile_options(${name} PRIVATE $<IF:$<BOOL:${MSVC}>,/WX,-Werror>)
  endif()
  if(ORDSTAT_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${name} PRIVATE ${sanitizers} -O1 -g1 -D_GLIBCXX_ASSERTIONS)
    target_link_options(${name} PRIVATE ${sanitizers})
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION ordstat/_kernels)
endfunction()

add_kernels(portable)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main() {}" TARGETS_X86_64)
if(TARGETS_X86_64 AND MSVC)
  add_kernels(avx2 /arch:AVX2)
  add_kernels(avx512 /arch:AVX512)
elseif(TARGETS_X86_64)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt)
  add_kernels(avx2 ${avx2_flags})
  add_kernels(avx512 ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
endif()
