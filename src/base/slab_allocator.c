#include "base/slab_allocator.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/lock.h"

#define ALIGNMENT ((size_t)64)
#define HUGE_PAGE ((size_t)(2 * MIB))

/* The end of a slab is wasted when the next block does not fit there. Slabs that will not be reused
 * are therefore larger, which wastes a smaller share. */
#define RECYCLED_SLAB_BYTES ((size_t)(4 * MIB))
#define LONG_LIVED_SLAB_BYTES ((size_t)(64 * MIB))

/* A small table is not worth a huge page, and a small block is not worth taking the lock. Both use
 * the C library's allocator. */
#define BYTES_BEFORE_SLABS ((size_t)(512 * KIB))
#define MIN_SLAB_BLOCK_BYTES ((size_t)512)

/* The owner's lock guards `next_spare`, `used` and `references`. The other fields never change. */
struct slab {
    slab_allocator *owner;
    struct slab *next_spare;
    char *bytes;
    size_t size;
    size_t used;
    size_t references; /* One for each block, and one more while it is the current slab. */
};

struct slab_allocator {
    pid_t process;        /* The process that made it. */
    pthread_mutex_t lock; /* Any thread may allocate and free blocks. This guards what follows. */
    struct slab *current; /* The slab that new blocks are cut from, or NULL. */
    struct slab *spares;
    size_t slab_bytes;
    size_t spares_allowed; /* How many more free slabs may be kept. */
    size_t bytes_asked;
    size_t references; /* One for each slab in use, and one more until slab_allocator_free. */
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

static struct slab *slab_acquire(slab_allocator *allocator, size_t size)
{
    ASSERT_LOCKED(&allocator->lock);
    struct slab *slab = size == allocator->slab_bytes ? allocator->spares : NULL;
    if (slab != NULL) {
        allocator->spares = slab->next_spare;
        allocator->spares_allowed++;
        slab->used = 0;
    } else {
        slab = slab_map(allocator, size);
    }
    allocator->references += slab != NULL;
    return slab;
}

/* Drops one reference to the slab, which may be NULL. The last makes it a spare, or unmaps it. */
static void slab_release(struct slab *slab)
{
    if (slab == NULL)
        return;
    slab_allocator *allocator = slab->owner;
    ASSERT_LOCKED(&allocator->lock);
    assert(slab->references > 0);
    if (--slab->references > 0)
        return;
    allocator->references--;
    if (slab->size != allocator->slab_bytes || allocator->spares_allowed == 0) {
        slab_unmap(slab);
        return;
    }
    slab->next_spare = allocator->spares;
    allocator->spares = slab;
    allocator->spares_allowed--;
}

/* A large block that does not fit the current slab gets a slab of its own. */
static struct slab *slab_with_room(slab_allocator *allocator, size_t size)
{
    ASSERT_LOCKED(&allocator->lock);
    size_t slab_bytes = allocator->slab_bytes;
    if (allocator->current != NULL && size <= slab_bytes - allocator->current->used)
        return allocator->current;
    if (size > slab_bytes / 2)
        return slab_acquire(allocator, MAX(slab_bytes, round_up(size, HUGE_PAGE)));
    struct slab *fresh = slab_acquire(allocator, slab_bytes);
    if (fresh != NULL) {
        slab_release(allocator->current);
        allocator->current = fresh;
        fresh->references = 1;
    }
    return fresh;
}

static void unlock_or_destroy(slab_allocator *allocator)
{
    ASSERT_LOCKED(&allocator->lock);
    bool is_unused = allocator->references == 0;
    pthread_mutex_unlock(&allocator->lock);
    if (is_unused) {
        pthread_mutex_destroy(&allocator->lock);
        free(allocator);
    }
}

slab_allocator *slab_allocator_new(int64_t spare_bytes)
{
    slab_allocator *allocator = calloc(1, sizeof *allocator);
    if (allocator == NULL)
        return NULL;
    allocator->process = getpid();
    pthread_mutex_init(&allocator->lock, NULL);
    allocator->slab_bytes = spare_bytes > 0
                                ? MIN(round_up((size_t)spare_bytes, HUGE_PAGE), RECYCLED_SLAB_BYTES)
                                : LONG_LIVED_SLAB_BYTES;
    allocator->spares_allowed =
        ((size_t)spare_bytes + allocator->slab_bytes - 1) / allocator->slab_bytes;
    allocator->references = 1;
    return allocator;
}

void slab_allocator_free(slab_allocator *allocator)
{
    if (allocator == NULL)
        return;
    pthread_mutex_lock(&allocator->lock);
    slab_release(allocator->current);
    allocator->current = NULL;
    allocator->spares_allowed = 0;
    while (allocator->spares != NULL) {
        struct slab *spare = allocator->spares;
        allocator->spares = spare->next_spare;
        slab_unmap(spare);
    }
    allocator->references--;
    unlock_or_destroy(allocator);
}

static block block_allocate(slab_allocator *allocator, size_t size)
{
    block fresh = {.capacity = size};
    if (allocator != NULL && size >= MIN_SLAB_BLOCK_BYTES) {
        pthread_mutex_lock(&allocator->lock);
        allocator->bytes_asked += size;
        if (allocator->bytes_asked > BYTES_BEFORE_SLABS)
            fresh.slab = slab_with_room(allocator, size);
        if (fresh.slab != NULL) {
            assert(size <= fresh.slab->size - fresh.slab->used);
            fresh.data = fresh.slab->bytes + fresh.slab->used;
            fresh.slab->used += size;
            fresh.slab->references++;
        }
        pthread_mutex_unlock(&allocator->lock);
    }
    return fresh.slab != NULL ? fresh : (block){aligned_alloc(ALIGNMENT, size), size, NULL};
}

bool block_grow(block *grown, slab_allocator *allocator, size_t capacity, size_t kept)
{
    if (capacity <= grown->capacity)
        return true;
    block fresh = block_allocate(allocator, round_up(capacity, ALIGNMENT));
    if (fresh.slab == NULL && fresh.data == NULL)
        return false;
    if (kept > 0)
        memcpy(fresh.data, grown->data, kept);
    block_free(grown);
    *grown = fresh;
    return true;
}

/* Returns false in a forked child if the lock is held, since its holder may not exist there. */
static bool lock_unless_orphaned(slab_allocator *allocator)
{
    if (pthread_mutex_trylock(&allocator->lock) == 0)
        return true;
    return allocator->process == getpid() && pthread_mutex_lock(&allocator->lock) == 0;
}

void block_free(block *freed)
{
    if (freed->slab == NULL) {
        free(freed->data);
    } else if (lock_unless_orphaned(freed->slab->owner)) {
        slab_allocator *allocator = freed->slab->owner;
        slab_release(freed->slab);
        unlock_or_destroy(allocator);
    }
    *freed = (block){0};
}
