// The sum of each row of a matrix. A compiler may not reorder one floating-point sum, so the kernel
// keeps several, which can be added side by side.
//
// LANES        partial sums in a row
// ACCUMULATOR  their type

#include <cstddef>

constexpr std::size_t rows = 256;
constexpr std::size_t columns = 1024;

template <typename Accumulator, std::size_t Lanes>
void sum_rows(float (&sums)[rows], const float (&matrix)[rows][columns]) {
  static_assert(columns % Lanes == 0, "the lanes must divide a row");
  for (std::size_t row = 0; row < rows; row++) {
    Accumulator partial[Lanes] = {};
    for (std::size_t column = 0; column < columns; column += Lanes)
      for (std::size_t lane = 0; lane < Lanes; lane++)
        partial[lane] += matrix[row][column + lane];

    Accumulator total = 0;
    for (Accumulator part : partial)
      total += part;
    sums[row] = static_cast<float>(total);
  }
}
