// Every kernel takes its number of threads, its whole numbers, its inputs and its output, in that order.
// `lstm/cell.rs` describes the blocks of a state and of a result.

__device__ float sigmoid(float x) { return 1.0f / (1.0f + expf(-x)); }

extern "C" __global__ void lstm_advance(unsigned threads, unsigned units, const float* projected,
                                        const float* recurrent, const float* previous, float* state) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= threads) return;
    size_t row = thread / units, unit = thread % units;
    projected += row * 4 * units + unit;
    recurrent += row * 4 * units + unit;
    previous += row * 6 * units + unit;
    state += row * 6 * units + unit;

    float input = sigmoid(projected[0] + recurrent[0]);
    float forget = sigmoid(projected[units] + recurrent[units]);
    float candidate = tanhf(projected[2 * units] + recurrent[2 * units]);
    float output = sigmoid(projected[3 * units] + recurrent[3 * units]);
    float cell = forget * previous[4 * units] + input * candidate;
    state[0] = input;
    state[units] = forget;
    state[2 * units] = candidate;
    state[3 * units] = output;
    state[4 * units] = cell;
    state[5 * units] = output * tanhf(cell);
}

extern "C" __global__ void lstm_retreat(unsigned threads, unsigned units, unsigned later_rows, const float* state,
                                        const float* previous, const float* own, const float* later_hidden,
                                        const float* later_result, float* result) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= threads) return;
    size_t row = thread / units, unit = thread % units;
    state += row * 6 * units + unit;
    previous += row * 6 * units + unit;
    result += row * 5 * units + unit;

    float d_hidden = own[thread], d_cell = 0.0f;
    if (row < later_rows) {
        d_hidden += later_hidden[thread];
        d_cell = later_result[row * 5 * units + 4 * units + unit];
    }
    float input = state[0], forget = state[units], candidate = state[2 * units], output = state[3 * units];
    float squashed = tanhf(state[4 * units]);
    float through = d_hidden * output;
    d_cell += through * (1.0f - squashed * squashed);
    float written = d_cell * input, kept = d_cell * forget;
    result[0] = written * candidate * (1.0f - input);
    result[units] = kept * previous[4 * units] * (1.0f - forget);
    result[2 * units] = written * (1.0f - candidate * candidate);
    result[3 * units] = through * squashed * (1.0f - output);
    result[4 * units] = kept;
}

extern "C" __global__ void dropout(unsigned threads, unsigned width, unsigned columns, unsigned seed, unsigned lowest,
                                   unsigned scale_bits, const float* input, float* out) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= threads) return;
    unsigned hash = seed + thread;
    hash = (hash ^ (hash >> 16)) * 0x85ebca6bu;
    hash = (hash ^ (hash >> 13)) * 0xc2b2ae35u;
    hash ^= hash >> 16;
    float scale = hash >= lowest ? __uint_as_float(scale_bits) : 0.0f;
    out[thread] = thread % width < columns ? input[thread] * scale : input[thread];
}
