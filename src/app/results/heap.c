/* Two habits of glibc's allocator hold up the main loop during a run of a million results. */

#include <malloc.h>

#ifdef __GLIBC__
/* Copying every column of a table at this size takes a few milliseconds. */
enum { LARGEST_COPIED_BYTES = 1 << 20 };

__attribute__((constructor)) static void spread_the_work(void) {
  /* It would put off merging the small blocks that the tuner frees, and then merge millions on
   * whichever thread came by. */
  mallopt(M_MXFAST, 0);
  /* It would copy blocks of up to 32 MiB to grow them. With pages of their own they are remapped.
   */
  mallopt(M_MMAP_THRESHOLD, LARGEST_COPIED_BYTES);
  /* As it would have chosen itself, so that a smaller block is not given back on every free. */
  mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_COPIED_BYTES);
}
#endif
