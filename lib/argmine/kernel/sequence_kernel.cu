// The factored sequence kernel, one thread for each pair (x, y). recurrence.py derives the three multiply-adds a cell.
//
// A warp holds one tile: 32 sequences y of like length, interleaved so that its loads coalesce and its loops end
// together. All threads of a block share one x, whose tokens are broadcast. A thread takes STRIP tokens of its y at a
// time, with their running sums in registers, and walks down x. Only the sums at the edge of the strip go to memory,
// once in STRIP cells: to shared memory, or to a global buffer when x is too long for that.
//
// Compiled with ORDER, FACTORS, STRIP and REAL defined. It includes no header, so NVRTC needs no CUDA toolkit.

constexpr int WARP = 32;
constexpr int SUMS = ORDER - 1;
constexpr int PADDING = -1;

extern __shared__ REAL shared_edges[];

// `constants` holds the decay, the weights and the coefficients. A thread's edge sums lie `stride` apart.
__device__ __forceinline__ REAL one_pair(const int* __restrict__ x, int x_length, const int* __restrict__ y,
                                         int y_length, const REAL* __restrict__ constants, REAL* edges, int stride) {
    const REAL decay = constants[0];
    REAL weight[FACTORS], c[ORDER], edge_step[ORDER];
#pragma unroll
    for (int f = 0; f < FACTORS; ++f) weight[f] = constants[1 + f];
#pragma unroll
    for (int p = 0; p < ORDER; ++p) {
        c[p] = constants[1 + FACTORS + p];
        edge_step[p] = c[p] * (1 - decay) * (1 - decay);
    }
    for (int i = 0; i < x_length; ++i) {
#pragma unroll
        for (int p = 0; p < SUMS; ++p) edges[(i * SUMS + p) * stride] = c[p] * (1 - decay);
    }

    REAL total = 0;
    for (int first = 0; first < y_length; first += STRIP) {
        int token[STRIP][FACTORS];
        REAL along[STRIP][ORDER];
#pragma unroll
        for (int j = 0; j < STRIP; ++j) {
#pragma unroll
            for (int f = 0; f < FACTORS; ++f)
                token[j][f] = first + j < y_length ? y[((first + j) * FACTORS + f) * WARP] : PADDING;
#pragma unroll
            for (int p = 0; p < ORDER; ++p) along[j][p] = c[p];
        }

        REAL strip_total = 0;
        for (int i = 0; i < x_length; ++i) {
            REAL edge[ORDER];
#pragma unroll
            for (int p = 0; p < SUMS; ++p) edge[p] = edges[(i * SUMS + p) * stride];
#pragma unroll
            for (int j = 0; j < STRIP; ++j) {
                REAL m = 0;
#pragma unroll
                for (int f = 0; f < FACTORS; ++f)
                    if (token[j][f] == x[i * FACTORS + f]) m += weight[f];
                strip_total += m * along[j][0];
#pragma unroll
                for (int p = 0; p < SUMS; ++p) {
                    along[j][p] = decay * along[j][p] + edge[p];
                    edge[p] = (decay * edge[p] + edge_step[p]) + m * along[j][p + 1];
                }
            }
#pragma unroll
            for (int p = 0; p < SUMS; ++p) edges[(i * SUMS + p) * stride] = edge[p];
        }
        total += strip_total;
    }
    return total;
}

// out (gridDim.y, columns) gets x[top + blockIdx.y] against y[left + column], or each y against itself.
// A symmetric launch leaves out the pairs below the diagonal. IN_SHARED is a template argument so that the compiler
// knows which memory the edges are in.
enum Mode { ALL_PAIRS, SYMMETRIC, DIAGONAL };

template <bool IN_SHARED>
__device__ __forceinline__ void launch(const int* x_codes, const long long* x_starts, const int* tile_codes,
                                       const long long* tile_starts, const REAL* constants, REAL* out,
                                       REAL* global_edges, int top, int left, int columns, int longest, int mode) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int t = left + column;
    const int s = mode == DIAGONAL ? t : top + blockIdx.y;
    if (column >= columns || (mode == SYMMETRIC && t < s)) return;

    const long long block = (long long)blockIdx.y * gridDim.x + blockIdx.x;
    REAL* edges = IN_SHARED ? shared_edges : global_edges + block * blockDim.x * longest * SUMS;
    const long long* tile = tile_starts + t / WARP;
    out[(long long)blockIdx.y * columns + column] =
        one_pair(x_codes + x_starts[s] * FACTORS, int(x_starts[s + 1] - x_starts[s]),
                 tile_codes + tile[0] * FACTORS * WARP + t % WARP, int(tile[1] - tile[0]), constants,
                 edges + threadIdx.x, blockDim.x);
}

#define ENTRY(name, in_shared)                                                                                     \
    extern "C" __global__ void name(const int* x_codes, const long long* x_starts, const int* tile_codes,          \
                                    const long long* tile_starts, const REAL* constants, REAL* out,                \
                                    REAL* global_edges, int top, int left, int columns, int longest, int mode) {   \
        launch<in_shared>(x_codes, x_starts, tile_codes, tile_starts, constants, out, global_edges, top, left,     \
                          columns, longest, mode);                                                                 \
    }

ENTRY(usual_lengths, true)
ENTRY(long_sequences, false)
