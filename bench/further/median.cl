// The median of each 3 x 3 neighbourhood of a grey picture, by a network of exchanges.
#define ORDER(a, b) { uchar least = min(p[a], p[b]); p[b] = max(p[a], p[b]); p[a] = least; }

__kernel void median(__global const uchar *in, __global uchar *out, int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    uchar p[9];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            p[3 * dy + dx + 4] = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];

    // Sort the rows, then the columns, then the rising diagonal.
    for (int row = 0; row < 9; row += 3) {
        ORDER(row, row + 1) ORDER(row + 1, row + 2) ORDER(row, row + 1)
    }
    for (int column = 0; column < 3; column++) {
        ORDER(column, column + 3) ORDER(column + 3, column + 6) ORDER(column, column + 3)
    }
    ORDER(2, 4) ORDER(4, 6) ORDER(2, 4)
    out[y * width + x] = p[4];
}
