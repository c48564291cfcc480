MUTANTS = [
    (57, "dropped guard of a row", "row < rows && col < width ?", "col < width ?"),
    (57, "dropped guard of x", "col < width ? x[col] : Piece{}", "x[col]"),
    (57, "dropped guard of the store", " || first_row + threadIdx.x >= rows", ""),
    (57, "dropped barrier", "__syncthreads();", ""),
    (57, "swapped indices", "a[row * width + col]", "a[col * rows + row]"),
    (57, "one trip only", "first += kLoadsInFlight * kBlockSize", "first += width"),
    (57, "float4 at any address", " && fits_float4(x)", ""),
    (57, "float4 at any width", "cols % 4 == 0 && ", ""),
    (57, "a team strides as a warp", "col += kLanes", "col += kWarpSize"),
    (57, "dropped guard of a team", "if (row >= rows) return;  // A team", "// A team"),
    (57, "a warp for the shortest rows", "launch_teams<4>", "launch_teams<kWarpSize>"),
    (57, "a block for short rows", '"block-float4", launch_by_width}', '"blocks", launch_float4}'),
]
