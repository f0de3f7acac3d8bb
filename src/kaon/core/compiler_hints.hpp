#pragma once

// What arithmetic-bound kernels must tell a compiler to get the code that they mean. None of it changes a result.

#include <bit>
#include <cstdint>
#include <cstring>

#include "kaon/core/backend.hpp"

/// For the small functions that kernels are made of, whose operands must stay in registers.
#ifdef KAON_GPU
#define KAON_INLINE KOKKOS_FORCEINLINE_FUNCTION
#else
#define KAON_INLINE inline __attribute__((always_inline))
#endif

/// The same for a lambda within a kernel, after its parameters.
#ifdef KAON_GPU
#define KAON_INLINE_LAMBDA
#else
#define KAON_INLINE_LAMBDA __attribute__((always_inline))
#endif

/// For a function whose one copy should serve all its callers on a CPU. A GPU needs it inlined to keep registers.
#ifdef KAON_GPU
#define KAON_ROUTINE KAON_INLINE
#elif defined(__clang__)
#define KAON_ROUTINE __attribute__((noinline))
#else
#define KAON_ROUTINE __attribute__((noinline, noclone))
#endif

/// For a function in a header that takes or returns packs by value and may not be inlined. Whether a pack travels in a
/// register depends on a file's vector flags, so the linker must not take one file's copy for another's.
#if defined(KAON_GPU)
#define KAON_VECTOR_ABI
#elif defined(__AVX512F__)
#define KAON_VECTOR_ABI __attribute__((abi_tag("avx512")))
#elif defined(__AVX__)
#define KAON_VECTOR_ABI __attribute__((abi_tag("avx")))
#else
#define KAON_VECTOR_ABI
#endif

/// For short loops over operands in registers. nvcc hands the host's copy of a kernel to a compiler that knows no such
/// hint.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define KAON_UNROLL _Pragma("unroll")
#elif defined(KAON_GPU)
#define KAON_UNROLL
#else
#define KAON_UNROLL _Pragma("GCC unroll 32")
#endif

/// Stops a GPU compiler from unrolling a loop further, into more registers than a thread has. Generated code
/// has constant bounds, and must unroll in full for its arrays to become registers.
#if defined(KAON_GENERATED_CODE)
#define KAON_GPU_UNROLL(count) KAON_UNROLL
#elif defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define KAON_PRAGMA(text) _Pragma(#text)
#define KAON_GPU_UNROLL(count) KAON_PRAGMA(unroll count)
#else
#define KAON_GPU_UNROLL(count)
#endif

namespace kaon {

/// Marks a loaded pack that is used several times. x86 compilers would otherwise load it again for each use.
template <class P>
KAON_INLINE P in_register(P pack) {
#if !defined(KAON_GPU) && (defined(__AVX512F__) || (defined(__AVX__) && KAON_SIMD_BYTES <= 32))
  asm("" : "+v"(pack));
#endif
  return pack;
}

/// memory + offset, for accesses at several constant distances from it. GCC would otherwise add up each address anew.
KAON_INLINE char* base_address(char* memory, std::uint32_t offset) {
  char* address = memory + offset;
#ifndef KAON_GPU
  if (!__builtin_constant_p(offset)) asm("" : "+r"(address));
#endif
  return address;
}

/// Starts to bring a line of device memory into the nearest cache.
KAON_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
#endif
}

/// Starts to bring a line into a CPU's cache.
KAON_INLINE void prefetch_on_cpu([[maybe_unused]] const void* address) {
#ifndef KAON_GPU
  __builtin_prefetch(address);
#endif
}

/// For memory that one team shares. Kokkos's atomic operations hide from nvcc that an address is in scratch memory,
/// which makes them several times slower.
KAON_INLINE int compare_and_swap_in_team(int* place, int expected, int value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(place, expected, value);
#else
  return Kokkos::atomic_compare_exchange(place, expected, value);
#endif
}

/// The place of the lowest bit that is set.
KAON_INLINE int lowest_bit(std::uint32_t bits) {
#ifdef KAON_GPU
  return Kokkos::Experimental::countr_zero_builtin(bits);
#else
  return std::countr_zero(bits);
#endif
}

/// Loads a struct from device memory that no kernel writes. On a GPU the load starts at this very place; the compiler
/// would otherwise merge like loads, and move them to where nothing hides their latency.
template <class T>
KAON_INLINE T load_here(const T* from) {
#ifdef __CUDA_ARCH__
  static_assert(sizeof(T) % 16 == 0 && alignof(T) >= 16);
  uint4 words[sizeof(T) / 16];
  KAON_UNROLL
  for (unsigned index = 0; index < sizeof(T) / 16; ++index) {
    asm volatile("ld.global.nc.L1::evict_last.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[index].x), "=r"(words[index].y), "=r"(words[index].z), "=r"(words[index].w)
                 : "l"(reinterpret_cast<const uint4*>(from) + index));
  }
  T value;
  memcpy(&value, words, sizeof(T));
  return value;
#else
  return *from;
#endif
}

}  // namespace kaon
