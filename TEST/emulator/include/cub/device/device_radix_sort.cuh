// device_radix_sort.cuh: a stand-in for CUB's stable sort of pairs, for keys that are not negative.
#pragma once
#include "stand_in.cuh"

namespace cub {

template <class T>
struct DoubleBuffer {
    T *d_buffers[2];
    int selector = 0;
    DoubleBuffer(T *current, T *alternate) : d_buffers{current, alternate} {}
};

struct DeviceRadixSort {
    // One pass for each bit, from one buffer to the other.
    template <class Key, class Value>
    static void sort(DoubleBuffer<Key> keys, DoubleBuffer<Value> values, int64_t count, int first_bit, int end_bit) {
        for (int bit = first_bit, from = keys.selector; bit < end_bit; bit++, from ^= 1) {
            int64_t place = 0;
            for (Key digit = 0; digit < 2; digit++)
                for (int64_t i = 0; i < count; i++) {
                    if ((keys.d_buffers[from][i] >> bit & 1) != digit) continue;
                    keys.d_buffers[from ^ 1][place] = keys.d_buffers[from][i];
                    values.d_buffers[from ^ 1][place++] = values.d_buffers[from][i];
                }
        }
    }

    template <class Key, class Value>
    static cudaError_t SortPairs(void *workspace, size_t &bytes, DoubleBuffer<Key> &keys, DoubleBuffer<Value> &values,
                                 int64_t count, int first_bit, int end_bit, cudaStream_t stream) {
        cudaError_t error = stand_in(workspace, bytes, 1 + static_cast<size_t>(count) / 4, stream, sort<Key, Value>,
                                     keys, values, count, first_bit, end_bit);
        if (workspace) keys.selector = values.selector = keys.selector ^ ((end_bit - first_bit) & 1);
        return error;
    }
};

} // namespace cub
