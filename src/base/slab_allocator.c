#include "base/slab_allocator.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/compiler.h"

#define ALIGNMENT ((size_t)64)
#define HUGE_PAGE ((size_t)(2 * MIB))

/* The end of a slab that the next block does not fit is wasted, so slabs that stay are larger. */
#define RECYCLED_SLAB_BYTES ((size_t)(4 * MIB))
#define LASTING_SLAB_BYTES ((size_t)(64 * MIB))

/* A small table is not worth a huge page, nor a small block a lock. */
#define BYTES_BEFORE_SLABS ((size_t)(512 * KIB))
#define SMALLEST_CARVED ((size_t)512)

struct slab {
    slab_allocator *owner;
    struct slab *next_spare;
    char *bytes;
    size_t size;
    size_t used;
    size_t users; /* Its blocks, and one more while it is being carved. */
};

struct slab_allocator {
    pthread_mutex_t lock;
    struct slab *carved;
    struct slab *spares;
    size_t slab_bytes;
    size_t spares_allowed;
    size_t bytes_asked;
    size_t users; /* Its slabs in use, and one more until slab_allocator_free. */
};

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) & ~(unit - 1);
}

static struct slab *slab_map(slab_allocator *owner, size_t size)
{
    struct slab *slab = malloc(sizeof *slab);
    if (slab == NULL)
        return NULL;
    char *mapped =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
        free(slab);
        return NULL;
    }
    size_t lead = round_up((uintptr_t)mapped, HUGE_PAGE) - (uintptr_t)mapped;
    if (lead > 0)
        munmap(mapped, lead);
    munmap(mapped + lead + size, HUGE_PAGE - lead);
    madvise(mapped + lead, size, MADV_HUGEPAGE);
    *slab = (struct slab){.owner = owner, .bytes = mapped + lead, .size = size};
    return slab;
}

static void slab_unmap(struct slab *slab)
{
    munmap(slab->bytes, slab->size);
    free(slab);
}

/* The next three are called with the lock held. */

static struct slab *slab_acquire(slab_allocator *memory, size_t size)
{
    struct slab *slab = size == memory->slab_bytes ? memory->spares : NULL;
    if (slab != NULL) {
        memory->spares = slab->next_spare;
        memory->spares_allowed++;
        slab->used = 0;
    } else {
        slab = slab_map(memory, size);
    }
    memory->users += slab != NULL;
    return slab;
}

static void slab_leave(struct slab *slab)
{
    if (slab == NULL || --slab->users > 0)
        return;
    slab_allocator *memory = slab->owner;
    memory->users--;
    if (slab->size != memory->slab_bytes || memory->spares_allowed == 0) {
        slab_unmap(slab);
        return;
    }
    slab->next_spare = memory->spares;
    memory->spares = slab;
    memory->spares_allowed--;
}

static struct slab *slab_with_room(slab_allocator *memory, size_t size)
{
    size_t slab_bytes = memory->slab_bytes;
    if (memory->carved != NULL && size <= slab_bytes - memory->carved->used)
        return memory->carved;
    if (size > slab_bytes / 2)
        return slab_acquire(memory, MAX(slab_bytes, round_up(size, HUGE_PAGE)));
    struct slab *fresh = slab_acquire(memory, slab_bytes);
    if (fresh != NULL) {
        slab_leave(memory->carved);
        memory->carved = fresh;
        fresh->users = 1;
    }
    return fresh;
}

static void unlock_or_destroy(slab_allocator *memory)
{
    bool is_unused = memory->users == 0;
    pthread_mutex_unlock(&memory->lock);
    if (is_unused) {
        pthread_mutex_destroy(&memory->lock);
        free(memory);
    }
}

slab_allocator *slab_allocator_new(int64_t spare_bytes)
{
    slab_allocator *memory = calloc(1, sizeof *memory);
    if (memory == NULL)
        return NULL;
    pthread_mutex_init(&memory->lock, NULL);
    memory->slab_bytes = spare_bytes > 0 ? RECYCLED_SLAB_BYTES : LASTING_SLAB_BYTES;
    memory->spares_allowed = ((size_t)spare_bytes + memory->slab_bytes - 1) / memory->slab_bytes;
    memory->users = 1;
    return memory;
}

void slab_allocator_free(slab_allocator *memory)
{
    if (memory == NULL)
        return;
    pthread_mutex_lock(&memory->lock);
    slab_leave(memory->carved);
    memory->carved = NULL;
    memory->spares_allowed = 0;
    while (memory->spares != NULL) {
        struct slab *spare = memory->spares;
        memory->spares = spare->next_spare;
        slab_unmap(spare);
    }
    memory->users--;
    unlock_or_destroy(memory);
}

static block block_allocate(slab_allocator *memory, size_t size)
{
    block fresh = {.capacity = size};
    if (memory != NULL && size >= SMALLEST_CARVED) {
        pthread_mutex_lock(&memory->lock);
        memory->bytes_asked += size;
        if (memory->bytes_asked > BYTES_BEFORE_SLABS)
            fresh.slab = slab_with_room(memory, size);
        if (fresh.slab != NULL) {
            fresh.data = fresh.slab->bytes + fresh.slab->used;
            fresh.slab->used += size;
            fresh.slab->users++;
        }
        pthread_mutex_unlock(&memory->lock);
    }
    return fresh.slab != NULL ? fresh : (block){aligned_alloc(ALIGNMENT, size), size, NULL};
}

bool block_grow(block *grown, slab_allocator *memory, size_t capacity, size_t kept)
{
    if (capacity <= grown->capacity)
        return true;
    block fresh = block_allocate(memory, round_up(capacity, ALIGNMENT));
    if (fresh.slab == NULL && fresh.data == NULL)
        return false;
    if (kept > 0)
        memcpy(fresh.data, grown->data, kept);
    block_free(grown);
    *grown = fresh;
    return true;
}

void block_free(block *freed)
{
    if (freed->slab == NULL) {
        free(freed->data);
    } else {
        slab_allocator *memory = freed->slab->owner;
        pthread_mutex_lock(&memory->lock);
        slab_leave(freed->slab);
        unlock_or_destroy(memory);
    }
    *freed = (block){0};
}
