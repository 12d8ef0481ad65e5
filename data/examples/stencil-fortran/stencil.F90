! The five-point Laplacian of an n x n grid, a tile at a time. The border is left as it is.
!
! TILE_I, TILE_J   the sides of a tile
! ALONG_COLUMNS    1 to walk down columns in the inner loop, as Fortran stores them; 0 along rows

module stencil
  implicit none
contains

  subroutine laplacian(out, grid, n)
    integer, intent(in) :: n
    real, intent(inout) :: out(n, n)
    real, intent(in) :: grid(n, n)
    integer :: first_i, first_j, i, j

    do first_j = 2, n - 1, TILE_J
      do first_i = 2, n - 1, TILE_I
#if ALONG_COLUMNS
        do j = first_j, min(first_j + TILE_J - 1, n - 1)
          do i = first_i, min(first_i + TILE_I - 1, n - 1)
#else
        do i = first_i, min(first_i + TILE_I - 1, n - 1)
          do j = first_j, min(first_j + TILE_J - 1, n - 1)
#endif
            out(i, j) = grid(i - 1, j) + grid(i + 1, j) + grid(i, j - 1) + grid(i, j + 1) &
                        - 4 * grid(i, j)
          end do
        end do
      end do
    end do
  end subroutine laplacian

end module stencil
