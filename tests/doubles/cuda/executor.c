/* Runs a launch on the CPU: one block at a time, each of its threads a fiber. */

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#include "driver.h"

enum { STACK_BYTES = 256 << 10, SHARED_ALIGNMENT = 16, SHARED_JUNK = 0xff };

/* The compiler's own jumps change stacks with no system call, and no sanitizer intercepts them. */
typedef void *Place[5];
typedef enum { READY, AT_BARRIER, DONE } State;

typedef struct {
  Place place;
  State state;
  gboolean exists;
} Fiber;

static Fiber fibers[KD_MAX_THREADS];
static Fiber *running;
static Place scheduler;
static const KdLaunch *launch;
static CUresult failure;

G_GNUC_NORETURN __attribute__((noinline)) static void jump(Place to) {
  __builtin_longjmp(to, 1);
}

__attribute__((noinline)) static void switch_to(Place from, Place to) {
  if (!__builtin_setjmp(from))
    jump(to);
}

static void pause_fiber(State state) {
  running->state = state;
  switch_to(running->place, scheduler);
}

static void wait_for_block(void) {
  pause_fiber(AT_BARRIER);
}
static void wait_for_warp(void) {
  pause_fiber(READY);
}

void kd_fail_kernel(int result) {
  failure = result;
  jump(scheduler);
}

static void on_fault(int signal) {
  kd_fail_kernel(CUDA_ERROR_ILLEGAL_ADDRESS);
}

static void run_fiber(void) {
  for (;;) {
    const KdEntry *entry = launch->function->entry;
    entry->call(entry->address, launch->arguments);
    pause_fiber(DONE);
  }
}

__attribute__((noinline)) static void start_fiber(void) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = kd_memory_map(STACK_BYTES, 1), .ss_size = STACK_BYTES};
  makecontext(&context, run_fiber, 0);
  running->exists = TRUE;
  if (!__builtin_setjmp(scheduler))
    setcontext(&context);
}

static uint3 unflatten(guint64 index, uint3 size) {
  return (uint3){index % size.x, index / size.x % size.y, index / size.x / size.y};
}

/* Takes the lanes in turn until each has ended or waits for the block. */
static void run_warp(guint first, guint end) {
  for (gboolean moved = TRUE; moved;) {
    moved = FALSE;
    for (guint i = first; i < end && !failure; i++) {
      running = &fibers[i];
      if (running->state != READY)
        continue;
      moved = TRUE;
      launch->function->machine->thread = unflatten(i, launch->block);
      if (running->exists)
        switch_to(scheduler, running->place);
      else
        start_fiber();
    }
  }
}

static void run_block(void) {
  guint threads = launch->block.x * launch->block.y * launch->block.z;
  for (guint i = 0; i < threads; i++)
    fibers[i].state = READY;
  for (guint waiting = threads; waiting > 0 && !failure;) {
    for (guint first = 0; first < threads; first += KD_WARP_SIZE)
      run_warp(first, MIN(first + KD_WARP_SIZE, threads));
    waiting = 0;
    for (guint i = 0; i < threads; i++)
      if (fibers[i].state == AT_BARRIER) {
        fibers[i].state = READY;
        waiting++;
      }
  }
}

CUresult kd_execute(const KdLaunch *requested) {
  launch = requested;
  KdMachine *machine = launch->function->machine;
  *machine = (KdMachine){
      .block_size = launch->block,
      .grid_size = launch->grid,
      .dynamic_shared = kd_memory_map(launch->shared_bytes, SHARED_ALIGNMENT),
      .wait_for_block = wait_for_block,
      .wait_for_warp = wait_for_warp,
      .fail = kd_fail_kernel,
      .fetch = kd_texture_fetch,
      .sample = kd_texture_sample,
  };
  struct sigaction before;
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_NODEFER}, &before);
  guint64 blocks = (guint64)launch->grid.x * launch->grid.y * launch->grid.z;
  for (guint64 i = 0; i < blocks && !failure; i++) {
    machine->block = unflatten(i, launch->grid);
    memset(machine->dynamic_shared, SHARED_JUNK, launch->shared_bytes);
    run_block();
  }
  sigaction(SIGSEGV, &before, NULL);
  kd_memory_unmap(machine->dynamic_shared, launch->shared_bytes);
  fflush(stdout);
  return failure;
}
