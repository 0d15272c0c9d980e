// Random numbers that depend only on a seed and on an element's index, from Philox-4x32 with ten rounds.

struct Random { uint64 first, second; };

INLINE Random philox(uint64 seed, uint64 index) {
    uint32 a = index, b = index >> 32, c = 0, d = 0, low = seed, high = seed >> 32;
#pragma unroll
    for (int round = 0; round < 10; round++, low += 0x9e3779b9, high += 0xbb67ae85) {
        uint64 left = uint64(0xd2511f53) * a, right = uint64(0xcd9e8d57) * c;
        a = uint32(right >> 32) ^ b ^ low, b = right, c = uint32(left >> 32) ^ d ^ high, d = left;
    }
    return {uint64(b) << 32 | a, uint64(d) << 32 | c};
}

// From 0 up to but not including 1, with no more bits than T can hold.
template <class Wide, class T> INLINE Wide fraction(uint64 bits) {
    constexpr int DIGITS = is<T, double> ? 53 : is<T, float> ? 24 : is<T, float16> ? 11 : is<T, bfloat16> ? 8 : 3;
    return Wide(bits >> (64 - DIGITS)) / Wide(1ull << DIGITS);
}

template <class T, class Wide> INLINE T uniform(Random random, Wide low, Wide high) {
    if constexpr (is_real<Wide>) {
        Wide share = fraction<Wide, T>(random.first);
        T value = cast<T>(low * (1 - share) + high * share);
        // Rounding can reach either end.
        return cast<Wide>(value) < high && cast<Wide>(value) >= low ? value : cast<T>(low);
    } else return T(low + __umul64hi(random.first, high - low));
}

// Box and Muller's way.
template <class Wide> INLINE Wide normal(Random random, Wide mean, Wide deviation) {
    Wide radius = sqrt(-2 * log((Wide(random.first) + Wide(0.5f)) / Wide(1ull << 32) / Wide(1ull << 32)));
    return mean + deviation * radius * cospi(2 * fraction<Wide, Wide>(random.second));
}
