/* The part of C that one work-group computes, and how far along k it goes between barriers. */
#define TILE_WIDTH (block_size_x * tile_size_x)
#define TILE_HEIGHT (block_size_y * tile_size_y)
#define TILE_DEPTH 16

/* The work-group copies a rectangle of a matrix with n columns into local memory. */
void load_tile(__local float *tile, __global const float *corner, int rows, int columns, int n) {
  const int item = get_local_id(1) * block_size_x + get_local_id(0);
  for (int at = item; at < rows * columns; at += block_size_x * block_size_y)
    tile[at] = corner[at / columns * n + at % columns];
}
