#include "numeric/sort_kernels.h"

#include "numeric/simd.h"

static void linear_keys(const double *x, int64_t count, double least, double scale, uint32_t *keys)
{
    for (int64_t i = 0; i < count; i++) {
        keys[i] = (uint32_t)(int32_t)((x[i] - least) * scale);
    }
}

static void bit_keys(const double *x, int64_t count, uint64_t least, int shift, uint32_t *keys)
{
    for (int64_t i = 0; i < count; i++) {
        keys[i] = (uint32_t)((cv_ordered_bits(x[i]) - least) >> shift);
    }
}

static int64_t descents(const double *x, int64_t count, cv_row *positions)
{
    int64_t found = 0;
    int64_t i = 1;
#if CV_LANES == 8
    __m256i at = _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8);
    for (; i + CV_LANES <= count; i += CV_LANES) {
        __mmask8 falls =
            _mm512_cmp_pd_mask(cv_load(x + i, CV_LANES), cv_load(x + i - 1, CV_LANES), _CMP_LT_OQ);
        _mm256_storeu_si256((__m256i *)(positions + found), _mm256_maskz_compress_epi32(falls, at));
        found += __builtin_popcount(falls);
        at = _mm256_add_epi32(at, _mm256_set1_epi32(CV_LANES));
    }
#endif
    for (; i < count; i++) {
        positions[found] = (cv_row)i;
        found += x[i] < x[i - 1];
    }
    return found;
}

CV_DEFINE_KERNELS(cv_sort_kernels) = {
    .linear_keys = linear_keys, .bit_keys = bit_keys, .descents = descents};
