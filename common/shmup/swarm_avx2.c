/* The kernels for AVX2. No place is more than 32,767 from a box's centre, so 16 bits are exact. */
#include "common/shmup/swarm.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

enum {
    LANES = 16
};

typedef struct {
    __m256i x, y, reach_x, reach_y;
} wide_box;

AVX2 static inline wide_box widen(shmup_box box)
{
    return (wide_box){_mm256_set1_epi16(box.x), _mm256_set1_epi16(box.y),
                      _mm256_set1_epi16(box.reach_x), _mm256_set1_epi16(box.reach_y)};
}

AVX2 static inline __m256i load(const int16_t *from)
{
    return _mm256_loadu_si256((const __m256i_u *)from);
}

AVX2 static inline __m256i outside(const wide_box *box, __m256i x, __m256i y)
{
    __m256i across = _mm256_abs_epi16(_mm256_sub_epi16(x, box->x));
    __m256i along = _mm256_abs_epi16(_mm256_sub_epi16(y, box->y));
    return _mm256_or_si256(_mm256_cmpgt_epi16(across, box->reach_x),
                           _mm256_cmpgt_epi16(along, box->reach_y));
}

/* A bit for each lane of two comparisons. Packing interleaves their halves; the permute undoes it.
 */
AVX2 static inline uint64_t bits_of(__m256i low, __m256i high)
{
    __m256i bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), 0xd8);
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

static inline uint64_t first_bits(int32_t count)
{
    return UINT64_MAX >> (SWARM_GROUP - count);
}

/* Moves sixteen, and tells which need no look. */
AVX2 static inline __m256i move_lanes(shmup_pool *pool, int32_t at, const wide_box *one,
                                      const wide_box *two)
{
    wide_box world = widen(SWARM_WORLD);
    __m256i x = _mm256_add_epi16(load(pool->x + at), load(pool->vx + at));
    __m256i y = _mm256_add_epi16(load(pool->y + at), load(pool->vy + at));
    _mm256_storeu_si256((__m256i_u *)(pool->x + at), x);
    _mm256_storeu_si256((__m256i_u *)(pool->y + at), y);
    __m256i far = _mm256_and_si256(outside(one, x, y), outside(two, x, y));
    return _mm256_andnot_si256(outside(&world, x, y), far);
}

AVX2 static uint64_t move(shmup_pool *pool, int32_t first, int32_t count, shmup_box one,
                          shmup_box two)
{
    wide_box wide_one = widen(one), wide_two = widen(two);
    uint64_t quiet = 0;
    for (int32_t i = 0; i < count; i += 2 * LANES) {
        __m256i low = move_lanes(pool, first + i, &wide_one, &wide_two);
        __m256i high = move_lanes(pool, first + i + LANES, &wide_one, &wide_two);
        quiet |= bits_of(low, high) << i;
    }
    return ~quiet & first_bits(count);
}

AVX2 static uint64_t find(const shmup_pool *pool, int32_t first, int32_t count, shmup_box box)
{
    wide_box wide = widen(box);
    uint64_t missed = 0;
    for (int32_t i = 0; i < count; i += 2 * LANES) {
        const int16_t *x = pool->x + first + i, *y = pool->y + first + i;
        __m256i low = outside(&wide, load(x), load(y));
        __m256i high = outside(&wide, load(x + LANES), load(y + LANES));
        missed |= bits_of(low, high) << i;
    }
    return ~missed & first_bits(count);
}

const shmup_kernels rj_shmup_avx2_kernels = {move, find};

#endif
