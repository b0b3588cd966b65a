/* Finds the ends of the values in skimmed rows. Only *_kernel.c files may include this header.
 *
 * A skim does so little with each value that its speed is set by latency: the search for one
 * value's end cannot start before the previous search has finished, and a vector search takes about
 * 20 cycles. So the input is first classified a window at a time, in a loop whose steps do not wait
 * for each other. A search is then only a load, a shift and a count of zeros. */
#ifndef ADAPTER_STOP_MAP_H
#define ADAPTER_STOP_MAP_H

#include "base/text.h"
#include "simd/simd.h"

enum {
    STOP_MAP_MAX_KINDS = 2,
    STOP_MAP_BLOCKS = 32,
    STOP_MAP_REACH = 56 /* How many bytes one look at the map is sure to cover. */
};

/* Returns the mask of the bytes that are stops of this kind. */
typedef uint64_t stop_classifier(simd64 bytes, size_t kind);

typedef struct {
    uintptr_t base; /* The address of the window. */
    const char *end;
    uint64_t stops[STOP_MAP_MAX_KINDS][STOP_MAP_BLOCKS + 1];
} stop_map;

/* Starts without a window. `end` is the end of the chunk. */
HOT_INLINE void stop_map_init(stop_map *map, const char *end)
{
    map->base = 0;
    map->end = end;
}

HOT_INLINE bool stop_map_covers(const stop_map *map, const char *at)
{
    return (uintptr_t)at - map->base < (size_t)STOP_MAP_BLOCKS * 64;
}

/* Moves the window to `at`. In blocks that start after the chunk every byte is a stop, so that a
 * search ends within the padding. */
HOT_INLINE void stop_map_move(stop_map *map, const char *at, size_t kinds,
                              stop_classifier *classify)
{
    size_t count = at > map->end ? 0 : MIN((size_t)(map->end - at) / 64, STOP_MAP_BLOCKS) + 1;
    map->base = (uintptr_t)at;
    for (size_t i = 0; i < count; i++) {
        simd64 bytes = simd64_load(at + 64 * i);
        for (size_t kind = 0; kind < kinds; kind++)
            map->stops[kind][i] = classify(bytes, kind);
    }
    for (size_t i = count; i <= STOP_MAP_BLOCKS; i++)
        for (size_t kind = 0; kind < kinds; kind++)
            map->stops[kind][i] = UINT64_MAX;
}

/* A format's out-of-line call of stop_map_move. */
typedef void stop_map_mover(stop_map *map, const char *at);

/* Returns the mask of the stops from `at` on. Bits from STOP_MAP_REACH up may be wrongly clear. */
HOT_INLINE uint64_t stop_map_look(stop_map *map, size_t kind, const char *at, stop_map_mover *move)
{
    if (UNLIKELY(!stop_map_covers(map, at)))
        move(map, at);
    size_t offset = (uintptr_t)at - map->base;
    return load_word((const char *)map->stops[kind] + offset / 8) >> offset % 8;
}

/* Returns the first stop from `at` on. */
HOT_INLINE const char *stop_map_find(stop_map *map, size_t kind, const char *at,
                                     stop_map_mover *move)
{
    for (;; at += STOP_MAP_REACH) {
        uint64_t stops = stop_map_look(map, kind, at, move);
        if (LIKELY(stops != 0))
            return at + lowest_bit(stops);
    }
}

#endif
