#include "adapter/pending_values.h"

/* Each search is linear, so further paths are counted together, as those of a report are. */
enum { MAX_GROUPS = 1000 };

/* The header of the values that have the same path and holders. The path and then the holders
 * follow it. */
typedef struct {
    int64_t count;
    uint64_t path_size;
    uint32_t holder_count;
    uint32_t is_expected;
} value_group;

static value_group group_at(const byte_buffer *pending, size_t at)
{
    value_group group;
    memcpy(&group, pending->data + at, sizeof group);
    return group;
}

static size_t size_of_group(value_group group)
{
    return sizeof group + group.path_size + group.holder_count * sizeof(value_holder);
}

/* If an earlier group is like the one at `at`, this moves the count there and returns true. */
static bool merge_into_earlier(byte_buffer *pending, size_t at, size_t *groups_seen)
{
    const value_group merged = group_at(pending, at);
    const size_t size = size_of_group(merged);
    const size_t skipped = sizeof merged.count;
    for (size_t other = 0; other < at; ++*groups_seen) {
        value_group group = group_at(pending, other);
        if (size_of_group(group) == size &&
            memcmp(pending->data + other + skipped, pending->data + at + skipped, size - skipped) ==
                0) {
            group.count += merged.count;
            memcpy(pending->data + other, &group, sizeof group);
            buffer_remove(pending, at, size);
            return true;
        }
        other += size_of_group(group);
    }
    return false;
}

bool pending_add(byte_buffer *pending, const value_holder *holders, size_t holder_count,
                 rowmill_text path, bool is_expected)
{
    for (bool is_folded = false;; is_folded = true) {
        const value_group added = {1, path.size, (uint32_t)holder_count, is_expected};
        const size_t at = pending->size;
        size_t groups_seen = 0;
        const bool ok = buffer_append(pending, &added, sizeof added) &&
                        buffer_append(pending, path.data, path.size) &&
                        buffer_append(pending, holders, holder_count * sizeof *holders);
        if (ok && (merge_into_earlier(pending, at, &groups_seen) || groups_seen < MAX_GROUPS ||
                   is_folded))
            return true;
        pending->size = at;
        if (!ok)
            return false;
        path = TEXT("...");
    }
}

/* Returns the offset of `holder` in the group at `at`, or 0 if the group lacks it. */
static size_t find_holder(const byte_buffer *pending, size_t at, value_holder holder)
{
    const value_group group = group_at(pending, at);
    const size_t end = at + size_of_group(group);
    for (at += sizeof group + group.path_size; at < end; at += sizeof holder)
        if (memcmp(pending->data + at, &holder, sizeof holder) == 0)
            return at;
    return 0;
}

void pending_use(byte_buffer *pending, value_holder holder)
{
    for (size_t at = 0; at < pending->size;) {
        const size_t size = size_of_group(group_at(pending, at));
        if (find_holder(pending, at, holder) != 0)
            buffer_remove(pending, at, size);
        else
            at += size;
    }
}

void pending_drop(byte_buffer *pending, value_holder holder, rowmill_sink *sink)
{
    for (size_t at = 0; at < pending->size;) {
        value_group group = group_at(pending, at);
        const size_t found = find_holder(pending, at, holder);
        size_t groups_seen = 0;
        if (found != 0 && group.holder_count == 1) {
            const rowmill_text path = {pending->data + at + sizeof group, group.path_size};
            sink_leave_out_consumed(sink, path, group.count, group.is_expected);
            buffer_remove(pending, at, size_of_group(group));
            continue;
        }
        if (found != 0) {
            group.holder_count--;
            memcpy(pending->data + at, &group, sizeof group);
            buffer_remove(pending, found, sizeof holder);
        }
        if (found == 0 || !merge_into_earlier(pending, at, &groups_seen))
            at += size_of_group(group);
    }
}
