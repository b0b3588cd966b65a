/* Inputs of random awkward shapes must take bounded memory, and allocate in proportion to their
 * size. The linker sends the library's allocations to the wrappers here, which count them.
 *
 * `test_costs SEED COUNT KIB` prints the counts of other seeds and sizes. Under callgrind, it also
 * gives the instructions of each. */
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compiler.h"
#include "rowmill/write.h"
#include "support.h"

static atomic_llong live_bytes, peak_bytes, total_bytes;

static void count(int64_t change)
{
    long long live = atomic_fetch_add(&live_bytes, change) + change;
    total_bytes += MAX(change, 0);
    if (live > peak_bytes)
        peak_bytes = live;
}

static void *counted(void *memory)
{
    count((int64_t)malloc_usable_size(memory));
    return memory;
}

#define WRAP(type, name, parameters) \
    type __real_##name parameters;   \
    type __wrap_##name parameters

WRAP(void *, malloc, (size_t size))
{
    return counted(__real_malloc(size));
}

WRAP(void *, calloc, (size_t items, size_t size))
{
    return counted(__real_calloc(items, size));
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size))
{
    return counted(__real_aligned_alloc(alignment, size));
}

WRAP(void *, realloc, (void *old, size_t size))
{
    count(-(int64_t)malloc_usable_size(old));
    return counted(__real_realloc(old, size));
}

WRAP(void, free, (void *memory))
{
    count(-(int64_t)malloc_usable_size(memory));
    __real_free(memory);
}

WRAP(void *, mmap64, (void *at, size_t size, int protection, int flags, int fd, off_t offset))
{
    count((int64_t)size);
    return __real_mmap64(at, size, protection, flags, fd, offset);
}

WRAP(int, munmap, (void *at, size_t size))
{
    count(-(int64_t)size);
    return __real_munmap(at, size);
}

typedef enum { KEYS_AT_RANDOM, KEYS_ARRIVE_LATE, KEYS_ALL_AT_FIRST, KEY_ORDERS } key_order;
typedef enum { IN_ROW, IN_STRUCT, IN_SHORT_LIST, IN_LONG_LIST, PLACES } key_place;
typedef enum { NUMBER, WORD, PAIR, LIST, VALUE_KINDS } value_kind;

typedef struct {
    bool is_xml;
    unsigned key_count;
    key_order order;
    key_place place;
    value_kind value;
    bool has_empty_rows;
    bool has_namespaces; /* Each row of XML declares a new one. */
    unsigned carried_size;
} shape;

static unsigned draw(uint64_t *random, unsigned limit)
{
    uint64_t mixed = *random += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return (unsigned)(mixed >> 33) % limit;
}

static shape shape_of(uint64_t seed)
{
    uint64_t random = seed;
    shape made = {.is_xml = draw(&random, 3) == 0};
    made.key_count = (unsigned[]){20, 300, 1500, 1500}[draw(&random, 4)];
    made.order = draw(&random, KEY_ORDERS);
    made.place = draw(&random, PLACES);
    made.value = draw(&random, VALUE_KINDS);
    made.has_empty_rows = draw(&random, 2);
    made.has_namespaces = made.is_xml && draw(&random, 2);
    made.carried_size = made.is_xml && draw(&random, 2) ? 20000 : 0;
    return made;
}

static void print_field(FILE *file, const shape *form, unsigned key, bool is_first)
{
    static const char *const JSON[] = {"1", "\"a\"", "{\"x\":1,\"y\":2}", "[1,2]"};
    static const char *const XML[] = {"1", "a", "<x>1</x><y>2</y>", "<x>1</x><x>2</x>"};
    if (form->is_xml)
        (void)fprintf(file, "<k%u>%s</k%u>", key, XML[form->value], key);
    else
        (void)fprintf(file, "%s\"k%u\":%s", is_first ? "" : ",", key, JSON[form->value]);
}

static void print_row(FILE *file, const shape *form, uint64_t *random, int64_t row, double progress)
{
    bool is_list = form->place >= IN_SHORT_LIST;
    if (!form->is_xml)
        (void)fputs(is_list ? "{\"l\":[" : form->place == IN_STRUCT ? "{\"l\":" : "", file);
    else if (form->has_namespaces)
        (void)fprintf(file, "<row xmlns:n='u:%lld'><n:a>1</n:a>", (long long)row);
    else
        (void)fputs("<row>", file);
    unsigned items = form->place == IN_LONG_LIST ? 300 : is_list ? 1 + draw(random, 3) : 1;
    for (unsigned item = 0; item < items; item++) {
        (void)fputs(!form->is_xml ? &",{"[item == 0] : form->place == IN_ROW ? "" : "<l>", file);
        unsigned known = form->order == KEYS_ARRIVE_LATE
                             ? 1 + (unsigned)(progress * form->key_count)
                             : form->key_count;
        if (form->order == KEYS_ALL_AT_FIRST && row + item == 0)
            for (unsigned key = 0; key < known; key++)
                print_field(file, form, key, key == 0);
        else
            print_field(file, form, draw(random, known), true);
        (void)fputs(!form->is_xml ? "}" : form->place == IN_ROW ? "" : "</l>", file);
    }
    (void)fputs(form->is_xml               ? "</row>"
                : is_list                  ? "]}\n"
                : form->place == IN_STRUCT ? "}\n"
                                           : "\n",
                file);
    while (form->has_empty_rows && draw(random, 2))
        (void)fputs(form->is_xml ? "<row/>" : "{}\n", file);
}

static byte_buffer make_input(const shape *form, int64_t size)
{
    byte_buffer input = {0};
    FILE *file = open_memstream(&input.data, &input.size);
    assert_non_null(file);
    if (form->is_xml)
        (void)fprintf(file, "<r><h>h%0*d</h>", (int)form->carried_size, 0);
    uint64_t random = 1;
    for (int64_t row = 0; ftell(file) < size; row++)
        print_row(file, form, &random, row, (double)ftell(file) / (double)size);
    (void)fputs(form->is_xml ? "</r>" : "", file);
    assert_int_equal(fclose(file), 0);
    return input;
}

typedef enum { CONVERT, COUNT, STREAM, COMMANDS } command;

static rowmill_status convert(rowmill_scan *scan, rowmill_error *error)
{
    char path[] = P_tmpdir "/rowmill-XXXXXX.parquet";
    assert_int_equal(close(mkstemps(path, (int)strlen(".parquet"))), 0);
    rowmill_status status = rowmill_scan_write(scan, rowmill_output_from_path(path), NULL, error);
    assert_int_equal(unlink(path), 0);
    return status;
}

/* Arrow has room for every null, so a whole stream rightly takes long. Its first batches show how
 * much memory it needs. */
static rowmill_status start_stream(rowmill_scan *scan, rowmill_error *error)
{
    struct ArrowArrayStream stream;
    rowmill_status status = rowmill_scan_stream(scan, &stream, error);
    if (status != ROWMILL_OK)
        return status;
    for (int batches = 0; batches < 4; batches++) {
        struct ArrowArray array;
        assert_int_equal(stream.get_next(&stream, &array), 0);
        if (array.release != NULL)
            array.release(&array);
    }
    stream.release(&stream);
    return ROWMILL_OK;
}

typedef struct {
    int64_t peak;
    int64_t total;
} cost;

static __attribute__((noinline)) cost measure(const shape *form, rowmill_text input, command what)
{
    rowmill_options *options =
        options_from_lines(form->is_xml ? "memory=16MiB\nthreads=1\nrows=row\ncontext[h]=../h"
                                        : "memory=16MiB\nthreads=1\nformat=json");
    rowmill_error error;
    rowmill_scan *scan = scan_of(input, options, &error);
    assert_non_null(scan);
    live_bytes = peak_bytes = total_bytes = 0;
    int64_t rows = 0;
    rowmill_status status = what == CONVERT ? convert(scan, &error)
                            : what == COUNT ? rowmill_scan_count(scan, &rows, &error)
                                            : start_stream(scan, &error);
    if (status != ROWMILL_OK)
        fail_msg("%s", error.message);
    rowmill_scan_free(scan);
    rowmill_options_free(options);
    return (cost){peak_bytes, total_bytes};
}

static void measure_all(uint64_t seed, int64_t size, cost costs[COMMANDS])
{
    shape form = shape_of(seed);
    byte_buffer input = make_input(&form, size);
    for (command what = 0; what < COMMANDS; what++)
        costs[what] = measure(&form, buffer_text(&input), what);
    buffer_free(&input);
}

/* Fixed buffers and the first 1 MiB, which is parsed several times, cost a constant on top. */
static void awkward_shapes_take_bounded_memory_and_allocate_linearly(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        cost small[COMMANDS];
        cost large[COMMANDS];
        measure_all(seed, 128 * KIB, small);
        measure_all(seed, 512 * KIB, large);
        for (command what = 0; what < COMMANDS; what++) {
            assert_in_range(large[what].peak, 1, 100 * MIB);
            assert_in_range(large[what].total, 1, 5 * small[what].total + 64 * MIB);
        }
    }
}

static void print_costs(uint64_t seed, int64_t size)
{
    shape form = shape_of(seed);
    cost costs[COMMANDS];
    measure_all(seed, size, costs);
    printf(
        "seed %llu: xml %d, keys %u, order %d, place %d, value %d, empty %d, spaces %d, carried %u;"
        " peak/total MiB",
        (unsigned long long)seed, form.is_xml, form.key_count, form.order, form.place, form.value,
        form.has_empty_rows, form.has_namespaces, form.carried_size);
    for (command what = 0; what < COMMANDS; what++)
        printf(" %lld/%lld", (long long)(costs[what].peak / MIB),
               (long long)(costs[what].total / MIB));
    printf("\n");
}

int main(int argument_count, char **arguments)
{
    if (argument_count == 4) {
        uint64_t first = strtoull(arguments[1], NULL, 10);
        for (uint64_t seed = first; seed < first + strtoull(arguments[2], NULL, 10); seed++)
            print_costs(seed, strtoll(arguments[3], NULL, 10) * KIB);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_shapes_take_bounded_memory_and_allocate_linearly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
