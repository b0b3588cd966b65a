/* Each allocation fails in turn, and each read. The result is an error or the right table, and the
 * sanitizers see to leaks. The linker sends the library's calls to the wrappers here. */
#include <errno.h>
#include <glob.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/types.h>

#include "rowmill/builder.h"
#include "rowmill/tables.h"
#include "rowmill/write.h"
#include "support.h"
#include "support/samples.h"

typedef enum { ALLOCATION, READ } resource;

static atomic_long calls_until_failure[2] = {-1, -1};
static _Thread_local bool is_test_code;

static bool fails(resource kind)
{
    return !is_test_code && calls_until_failure[kind] >= 0 && calls_until_failure[kind]-- == 0;
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
ssize_t __real_pread64(int descriptor, void *out, size_t size, off_t offset);

void *__wrap_malloc(size_t size)
{
    return fails(ALLOCATION) ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails(ALLOCATION) ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return fails(ALLOCATION) ? NULL : __real_realloc(old, size);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return fails(ALLOCATION) ? NULL : __real_aligned_alloc(alignment, size);
}

ssize_t __wrap_pread64(int descriptor, void *out, size_t size, off_t offset)
{
    if (!fails(READ))
        return __real_pread64(descriptor, out, size, offset);
    errno = EIO;
    return -1;
}

typedef rowmill_status (*attempt)(const void *input, byte_buffer *shown, rowmill_error *error);

static void fail_each(resource kind, attempt run, const void *input)
{
    byte_buffer expected = {0};
    byte_buffer shown = {0};
    rowmill_error error;
    if (run(input, &expected, &error) != ROWMILL_OK)
        fail_msg("%s", error.message);
    long errors = 0;
    for (long index = 0, left = -1; left < 0; index++) {
        shown.size = 0;
        calls_until_failure[kind] = index;
        rowmill_status status = run(input, &shown, &error);
        left = atomic_exchange(&calls_until_failure[kind], -1);
        errors += status != ROWMILL_OK;
        if (status == ROWMILL_OK)
            assert_string_equal(shown.data, expected.data);
        else if (status != (kind == READ ? ROWMILL_IO_ERROR : ROWMILL_OUT_OF_MEMORY))
            fail_msg("call %ld: %s", index, error.message);
    }
    assert_true(errors > 0);
    buffer_free(&expected);
    buffer_free(&shown);
}

static void show(struct ArrowSchema *schema, struct ArrowArray *batch, byte_buffer *shown)
{
    is_test_code = true;
    if (shown->size == 0)
        render_schema(schema, shown);
    render_rows(schema, batch, shown);
    batch->release(batch);
    is_test_code = false;
}

static rowmill_status show_all(struct ArrowArrayStream *stream, byte_buffer *shown,
                               rowmill_error *error)
{
    struct ArrowSchema schema;
    struct ArrowArray batch;
    if (stream->get_schema(stream, &schema) == 0) {
        while (stream->get_next(stream, &batch) == 0 && batch.release != NULL)
            show(&schema, &batch, shown);
        schema.release(&schema);
    }
    rowmill_status status = rowmill_stream_error(stream, error);
    stream->release(stream);
    return status;
}

typedef rowmill_status (*scan_use)(rowmill_scan *scan, byte_buffer *shown, rowmill_error *error);

static rowmill_status read_whole(rowmill_scan *scan, byte_buffer *shown, rowmill_error *error)
{
    struct ArrowArrayStream stream;
    rowmill_status status = rowmill_scan_read(scan, &stream, error);
    return status == ROWMILL_OK ? show_all(&stream, shown, error) : status;
}

static rowmill_status stream_fixed(rowmill_scan *scan, byte_buffer *shown, rowmill_error *error)
{
    struct ArrowArrayStream stream;
    rowmill_status status = rowmill_scan_stream(scan, &stream, error);
    return status == ROWMILL_OK ? show_all(&stream, shown, error) : status;
}

static rowmill_status stream_widening(rowmill_scan *scan, byte_buffer *shown, rowmill_error *error)
{
    struct ArrowArrayStream stream;
    rowmill_status status = rowmill_scan_stream_widening(scan, &stream, error);
    return status == ROWMILL_OK ? show_all(&stream, shown, error) : status;
}

static rowmill_status stream_narrowed(rowmill_scan *scan, byte_buffer *shown, rowmill_error *error)
{
    is_test_code = true;
    rowmill_options *hints = options_from_lines("columns+=a\nfilter=a IS NOT NULL");
    is_test_code = false;
    struct ArrowArrayStream stream;
    rowmill_status status = rowmill_scan_stream_narrowed(scan, hints, &stream, error);
    rowmill_options_free(hints);
    return status == ROWMILL_OK ? show_all(&stream, shown, error) : status;
}

/* Frees the options. */
static void show_options(rowmill_options *options, byte_buffer *shown)
{
    is_test_code = true;
    const char *name;
    const char *value;
    for (size_t i = 0; (name = rowmill_options_name_at(options, i)) != NULL; i++)
        for (size_t j = 0; rowmill_options_get_at(options, name, j, NULL, &value); j++)
            assert_true(buffer_print(shown, "%s=%s\n", name, value));
    rowmill_options_free(options);
    is_test_code = false;
}

static rowmill_status inspect(rowmill_scan *scan, byte_buffer *shown, rowmill_error *error)
{
    rowmill_options *findings = NULL;
    rowmill_status status = rowmill_scan_inspect(scan, &findings, error);
    show_options(findings, shown);
    return status;
}

/* The pieces are not shown: a failure may leave a cut out, which is as right. */
static rowmill_status plan_pieces(rowmill_scan *scan, byte_buffer *shown, rowmill_error *error)
{
    rowmill_options *pieces = NULL;
    rowmill_options *survey = NULL;
    rowmill_status status = rowmill_scan_partition(scan, 3, true, &pieces, error);
    if (status == ROWMILL_OK)
        status = rowmill_scan_survey(scan, &survey, error);
    rowmill_options_free(pieces);
    show_options(survey, shown);
    return status;
}

static int64_t read_piped(void *context, void *buffer, size_t capacity)
{
    rowmill_text *rest = context;
    size_t size = MIN(MIN(capacity, 16), rest->size);
    return !fails(READ) && text_take(rest, buffer, size) ? (int64_t)size : -EIO;
}

typedef struct {
    const char *path; /* NULL to read `piped` through a callback. */
    rowmill_text piped;
    const rowmill_options *options;
    scan_use use;
} reading;

static rowmill_status use_scan(const void *input, byte_buffer *shown, rowmill_error *error)
{
    const reading *wanted = input;
    rowmill_source *source = rowmill_source_new();
    if (source == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    rowmill_scan *scan = NULL;
    rowmill_text rest = wanted->piped;
    rowmill_status status =
        wanted->path != NULL
            ? rowmill_source_add_path(source, wanted->path, error)
            : rowmill_source_add_callback(source, "in", read_piped, NULL, &rest, error);
    if (status != ROWMILL_OK)
        rowmill_source_free(source);
    else
        status = rowmill_scan_new(source, wanted->options, &scan, error);
    if (status == ROWMILL_OK)
        status = wanted->use(scan, shown, error);
    rowmill_scan_free(scan);
    return status;
}

static const char *const CASES[][2] = {
    {"<!DOCTYPE d [<!ENTITY e 'x'><!ATTLIST n u CDATA 'm'>]><d xmlns:p='u' day='1'><r "
     "id='1'><t>&e;</t><n>1</n><m>a<i>b</i></m></r>"
     "<r p:id='2'><id>3</id><t>a</t><t k='v'>b</t><n>2.5</n><tag k='a' v='b'/></r></d>",
     "context[day]=../@day\npivot[tag]=@k,@v\nflatten=true"},
    {"<d xmlns:p='u'><h><p:a>&#49;</p:a></h><h><b k='1'/></h><r><t>a</t></r><r/></d>",
     "rows=r[t='a']\ncontext[h]=../h[a]\ncontext[i]=../_index"},
    {"{\"h\":{\"a\":[\"\\n\"]},\"r\":[{\"t\":[\"\\t\"]},{}]}",
     "rows=r[t]\ncontext[h]=../h[a]\ncontext[i]=../_index"},
    {"<CrystalReport><Group Level='1'><GroupHeader><Section><Field Name='a' "
     "FieldName='{g}'><Value>x</Value>"
     "</Field></Section></GroupHeader><Details Level='2'><Section><Field Name='b' "
     "FieldName='{n}'><Value>1"
     "</Value></Field></Section></Details></Group></CrystalReport>",
     "file_column=file"},
    {"title\n\na;b;c\n1;\"x\ny\";31.12.2024\n2;z;01.01.2025\nbad\nn/a;z;\n",
     "skip_rows=2\ntypes[A]=int8\non_error=null\ndictionary+=b\norder+=c"},
    {"{\"a\":1,\"s\":\"x\\n\",\"l\":[{\"x\":[1]}],\"e\":{}}\n{\"a\":2,\"s\":3,\"l\":[]}\n{\"a\":0}"
     "\n",
     "filter=a > 0 AND lower(s) NOT LIKE 'q%'\nrename[a]=a\ndrop+=e"},
    {"{\"a\":1,\"b\":[\"x\"]}\n",
     "schema[a]=int32\nschema[b]=large_list<large_string>\nschema[c]=struct<x:date>"},
    {"{\"a\":1,\"l\":{\"x\":1.5}}\n{\"a\":300,\"l\":[]}\n",
     "evolve=true\nschema[c]=list<struct<x:date>>\nschema[a]=int8\nlists+=l\ntypes[*.x]=string\n"
     "types[y.z]=bool\nallow_empty=true\nsave_schema=saved.json"},
    {"<d><r><a>1</a></r></d>",
     "xsd_fields+=0 1 0 struct d\nxsd_fields+=1 2 0 list<struct> r\nxsd_fields+=2 0 0 int8 a\n"
     "xsd_fields+=2 0 0 list<date> b\nxsd_repeats+=/d/r\nlists+=/d/r/b\nnumbers=decimal"},
    {"a=1 b=\"x y\"\na=2 c\n", "format=logfmt\ndictionary=auto\ndictionary_min_rows=1"},
#ifdef ROWMILL_WITH_PCRE2
    {"1 x\nbad\n2 y\n",
     "format=regex\npattern=(?<n>\\d) (?<s>.)\nfilter=s REGEXP 'y'\non_error=skip"},
#endif
};

static void fail_each_with(resource kind, reading wanted, const char *lines, const char *tuning)
{
    byte_buffer all = {0};
    assert_true(buffer_print(&all, "%s\n%s", lines, tuning));
    rowmill_options *options = options_from_lines(all.data);
    wanted.options = options;
    fail_each(kind, use_scan, &wanted);
    rowmill_options_free(options);
    buffer_free(&all);
}

/* The cases take turns at the two uses. */
static void fail_each_in_cases(resource kind, const char *tuning, scan_use one, scan_use other)
{
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        write_file("in", text_of(CASES[i][0]));
        fail_each_with(kind, (reading){.path = "in", .use = i % 2 == 0 ? one : other}, CASES[i][1],
                       tuning);
    }
}

static void a_read_survives_each_failed_allocation(void **state)
{
    (void)state;
    fail_each_in_cases(ALLOCATION, "threads=1", read_whole, read_whole);
    fail_each_in_cases(ALLOCATION, "threads=1", stream_narrowed, stream_narrowed);
}

static void a_threaded_stream_survives_each_failed_allocation(void **state)
{
    (void)state;
    fail_each_in_cases(ALLOCATION, "threads=2\nchunk_size=40", stream_fixed, stream_widening);
}

static void each_failed_read_is_an_error_and_never_fewer_rows(void **state)
{
    (void)state;
    fail_each_in_cases(READ, "threads=1\nchunk_size=16", read_whole, read_whole);
    fail_each_in_cases(READ, "threads=2\nchunk_size=16", stream_fixed, stream_widening);
}

static void inspecting_and_partitioning_survive_each_failure(void **state)
{
    (void)state;
    fail_each_in_cases(ALLOCATION, "threads=1", inspect, plan_pieces);
    fail_each_in_cases(READ, "threads=1", plan_pieces, inspect);
}

static void packed_files_and_pipes_survive_each_failure(void **state)
{
    (void)state;
    static const struct {
        container_kind packed;
        const char *path;
        const char *options;
    } inputs[] = {{CONTAINER_GZIP, "**/i?", "threads=1\nrejects=rejects.jsonl"},
                  {CONTAINER_BZIP2, NULL, "threads=2"},
                  {CONTAINER_TAR, "in", "threads=1\nmember=*"},
                  {CONTAINER_ZIP, NULL, "threads=1"}};
    /* The C library converts this encoding without modules, which a cross compiler's lacks. */
    static const uint16_t WIDE[] = u"a,b\n1,caf\xE9\nshort\n";
    const rowmill_text text = {(const char *)WIDE, sizeof WIDE - sizeof *WIDE};
    for (size_t i = 0; i < COUNT_OF(inputs) && can_pack(inputs[i].packed); i++) {
        byte_buffer stored = {0};
        pack(inputs[i].packed, text, &stored);
        write_file("in", buffer_text(&stored));
        reading wanted = {.path = inputs[i].path, .piped = buffer_text(&stored), .use = read_whole};
        fail_each_with(ALLOCATION, wanted, "encoding=UCS-2LE\non_error=skip", inputs[i].options);
        fail_each_with(READ, wanted, "encoding=UCS-2LE\non_error=skip", inputs[i].options);
        buffer_free(&stored);
    }
}

static rowmill_status put_row(rowmill_builder *builder, int number, rowmill_error *error)
{
    rowmill_value value = {.kind = ROWMILL_INT64, .as.int64 = number};
    if (number == 30)
        value = (rowmill_value){.kind = ROWMILL_TEXT, .as.text = TEXT("thirty")};
    rowmill_slot list = 0;
    rowmill_slot item = 0;
    rowmill_status status = ROWMILL_OK;
    (void)((status = rowmill_builder_begin_row(builder)) ||
           (status =
                rowmill_builder_put(builder, number % 7 == 6 ? TEXT("late") : TEXT("n"), &value)) ||
           (status = rowmill_builder_find_slot(builder, ROWMILL_ROW, TEXT("l"), &list)) ||
           (status = rowmill_builder_begin_list(builder, list, &item)) ||
           (status = rowmill_builder_begin_struct(builder, item)) ||
           (status = rowmill_builder_put(builder, TEXT("x"), &value)) ||
           (status = rowmill_builder_end_struct(builder)) ||
           (status = rowmill_builder_end_list(builder)) ||
           (status = rowmill_builder_end_row(builder, error)));
    rowmill_builder_abort_row(builder);
    return status;
}

static rowmill_status build(const void *options, byte_buffer *shown, rowmill_error *error)
{
    rowmill_builder *builder = NULL;
    rowmill_builder *other = NULL;
    struct ArrowSchema schema;
    struct ArrowArray batch;
    rowmill_status status = rowmill_builder_new(options, 0, &builder, error);
    if (status == ROWMILL_OK)
        status = rowmill_builder_new(NULL, 4, &other, error);
    for (int number = 0; number < 40 && status == ROWMILL_OK; number++)
        status = put_row(number < 20 ? builder : other, number, error);
    if (status == ROWMILL_OK)
        status = rowmill_builder_extend(builder, other, error);
    if (status == ROWMILL_OK)
        status = rowmill_builder_finish(builder, &schema, &batch, error);
    if (status == ROWMILL_OK) {
        show(&schema, &batch, shown);
        schema.release(&schema);
    } else if (builder != NULL) {
        /* Going on after a failure is safe, whether or not it works. */
        (void)put_row(builder, 1, NULL);
        rowmill_builder_reset(builder);
    }
    rowmill_builder_free(builder);
    rowmill_builder_free(other);
    return status;
}

static rowmill_status show_tables(rowmill_tables *tables, byte_buffer *shown, rowmill_error *error)
{
    for (;;) {
        rowmill_named_batch named;
        rowmill_status status = rowmill_tables_next(tables, &named, error);
        if (status == ROWMILL_WIDENED) {
            shown->size = 0;
        } else if (named.name == NULL) {
            rowmill_tables_free(tables);
            return status;
        } else {
            show(&named.schema, &named.array, shown);
            named.schema.release(&named.schema);
        }
    }
}

static rowmill_status read_tables(rowmill_scan *scan, byte_buffer *shown, rowmill_error *error)
{
    rowmill_tables *tables;
    rowmill_status status = rowmill_scan_read_tables(scan, &tables, error);
    return status == ROWMILL_OK ? show_tables(tables, shown, error) : status;
}

static rowmill_status stream_tables(rowmill_scan *scan, byte_buffer *shown, rowmill_error *error)
{
    rowmill_tables *tables;
    rowmill_status status = rowmill_scan_stream_tables(scan, &tables, error);
    return status == ROWMILL_OK ? show_tables(tables, shown, error) : status;
}

/* The folder is there once the first write has succeeded, and must stay whole from then on. */
static rowmill_status write_folder(rowmill_scan *scan, const char *lines, byte_buffer *shown,
                                   rowmill_error *error)
{
    is_test_code = true;
    rowmill_options *options = options_from_lines(lines);
    is_test_code = false;
    rowmill_status status =
        rowmill_scan_write(scan, rowmill_output_from_path("out"), options, error);
    rowmill_options_free(options);
    is_test_code = true;
    glob_t found;
    assert_int_equal(glob("out/{.r,,*/}*", GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_true(buffer_print(shown, "%s\n", found.gl_pathv[i]));
    globfree(&found);
    is_test_code = false;
    return status;
}

static rowmill_status write_tables(rowmill_scan *scan, byte_buffer *shown, rowmill_error *error)
{
    return write_folder(scan, "tables=true", shown, error);
}

static void related_tables_survive_each_failed_allocation(void **state)
{
    (void)state;
    static const char *const DOCUMENTS[][2] = {
        {"<d v='1'>x<r><t>a</t><t>b</t><k>1</k><k>2</k></r><r><t>c</t></r><e>2</e></d>",
         "carry+=e\nkeep_nested+=k\ntypes[r__t.value]=string\nchunk_size=40\nthreads=1"},
        {"{\"m\": {\"1\": [1], \"2\": []}, \"r\": [{\"t\": \"a\"}, {\"t\": \"b\"}, {\"u\": 1}]}",
         "split_by=t\nthreads=1"},
        {"<CrystalReport><Group><Details><Field Name='a'><Value>1</Value></Field></Details>"
         "<GroupFooter><X>2</X></GroupFooter></Group></CrystalReport>",
         "threads=1"},
    };
    const scan_use uses[] = {write_tables, stream_tables, read_tables};
    for (size_t i = 0; i < COUNT_OF(DOCUMENTS); i++) {
        rowmill_options *options = options_from_lines(DOCUMENTS[i][1]);
        write_file("in", text_of(DOCUMENTS[i][0]));
        /* A write and a stream are mostly the same code, and their tests are the slowest. */
        for (size_t use = i; use < COUNT_OF(uses); use += 2)
            fail_each(ALLOCATION, use_scan,
                      &(reading){.path = "in", .options = options, .use = uses[use]});
        rowmill_options_free(options);
    }
}

static rowmill_status write_parts(rowmill_scan *scan, byte_buffer *shown, rowmill_error *error)
{
    return write_folder(scan, "partition_by+=k\nmax_file_size=1300", shown, error);
}

static void a_partitioned_write_survives_each_failed_allocation(void **state)
{
    (void)state;
    rowmill_options *options = options_from_lines("threads=1\ndictionary+=t");
    write_file("in", TEXT("{\"k\": \"07\", \"l\": [1], \"t\": \"a\"}\n{\"k\": null}\n"));
    fail_each(ALLOCATION, use_scan,
              &(reading){.path = "in", .options = options, .use = write_parts});
    rowmill_options_free(options);
}

static void a_builder_survives_each_failed_allocation(void **state)
{
    (void)state;
    rowmill_options *options = options_from_lines(
        "filter=n IS NULL OR n <> 3\norder+=absent\ndictionary=auto\ndictionary_min_rows=1");
    fail_each(ALLOCATION, build, options);
    rowmill_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_read_survives_each_failed_allocation),
        scratch_test(a_threaded_stream_survives_each_failed_allocation),
        scratch_test(each_failed_read_is_an_error_and_never_fewer_rows),
        scratch_test(inspecting_and_partitioning_survive_each_failure),
        scratch_test(packed_files_and_pipes_survive_each_failure),
        scratch_test(related_tables_survive_each_failed_allocation),
        scratch_test(a_partitioned_write_survives_each_failed_allocation),
        scratch_test(a_builder_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
