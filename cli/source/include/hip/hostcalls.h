// printf, assert and malloc on the device. clang turns a printf into calls of the __ockl functions, and drops those unused.
#pragma once

#define WAVESAN_LIBRARY extern "C" __device__ __attribute__((weak, always_inline, nodebug))
#define WAVESAN_CONSTANT __attribute__((address_space(4)))
#include "../printf-alloc.h"

extern "C" __device__ int printf(const char *, ...);

namespace wavesan {

typedef unsigned long Slot;
enum : Slot { BEGINS = 1, ENDS = 2, COUNT_SHIFT = 5, FLAGS = 0xff, SLOTS_IN_PART = 7 };
enum Service { PRINTF = 2, MEMORY = 3 };

struct Header {
  Slot next, lanes;
  unsigned service, isPending;
};

struct HostcallBuffer {
  Header *header;
  Slot (*payloads)[1 + SLOTS_IN_PART];
  Slot *doorbell;
  Slot free, ready;
};

// It relies on wavesan, where each wave has a packet of its own and the answer comes at once. It would not work on a card.
WAVESAN_BUILTIN Slot call(Service service, Slot first, Slot a, Slot b = 0, Slot c = 0, Slot d = 0, Slot e = 0, Slot f = 0,
                          Slot g = 0) {
  auto *buffer = (volatile HostcallBuffer *)WAVESAN_HIDDEN_POINTER(WAVESAN_HOSTCALL_BUFFER);
  volatile Slot *payload = buffer->payloads[__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))];
  volatile Header *header = buffer->header;
  payload[0] = first;
  payload[1] = a, payload[2] = b, payload[3] = c, payload[4] = d, payload[5] = e, payload[6] = f, payload[7] = g;
  header->lanes = __builtin_amdgcn_ballot_w64(true);
  header->service = service;
  buffer->ready = 1;
  ((volatile Slot *)buffer->doorbell)[1] = 1;
  return payload[0];
}

// Sends a part of a message, and gives the descriptor for the next.
template <class... Slots> WAVESAN_BUILTIN Slot send(Slot descriptor, Slot count, bool ends, Slots... slots) {
  return call(PRINTF, (descriptor & (~FLAGS | BEGINS)) | count << COUNT_SHIFT | (ends ? ENDS : 0), slots...);
}

WAVESAN_BUILTIN Slot sendString(Slot descriptor, const char *text, bool ends) {
  for (bool isOver = false; !isOver;) {
    Slot slot = 0;
    for (int shift = 0; shift < 64 && !isOver; shift += 8) {
      unsigned char byte = text ? *text++ : 0;
      slot |= (Slot)byte << shift;
      isOver = byte == 0;
    }
    descriptor = send(descriptor, 1, ends && isOver, slot);
  }
  return descriptor;
}

WAVESAN_LIBRARY Slot __ockl_printf_begin(Slot stream) { return send(BEGINS, 1, false, stream); }

WAVESAN_LIBRARY Slot __ockl_printf_append_args(Slot descriptor, unsigned count, Slot a, Slot b, Slot c, Slot d, Slot e,
                                               Slot f, Slot g, unsigned ends) {
  return send(descriptor, count, ends, a, b, c, d, e, f, g);
}

WAVESAN_LIBRARY Slot __ockl_printf_append_string_n(Slot descriptor, const char *text, Slot, unsigned ends) {
  return sendString(descriptor, text, ends);
}

} // namespace wavesan

extern "C" WAVESAN_BUILTIN void *malloc(size_t bytes) { return (void *)wavesan::call(wavesan::MEMORY, 0, bytes); }

extern "C" WAVESAN_BUILTIN void free(void *block) {
  if (block) wavesan::call(wavesan::MEMORY, (wavesan::Slot)block, 0);
}

// Each assert keeps a call of its own, so that the trap's stack has its line.
extern "C" __device__ inline __attribute__((noinline, nomerge, noreturn)) void
__assert_fail(const char *assertion, const char *file, unsigned line, const char *function) {
  using namespace wavesan;
  const Slot STANDARD_ERROR = 1;
  Slot descriptor = __ockl_printf_begin(STANDARD_ERROR);
  descriptor = sendString(descriptor, "%s:%u: %s: Device-side assertion `%s' failed.\n", false);
  descriptor = send(sendString(descriptor, file, false), 1, false, line);
  sendString(sendString(descriptor, function, false), assertion, true);
  __builtin_trap();
}

#if __has_include(<assert.h>)
#include <assert.h>
#elif defined(NDEBUG)
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
