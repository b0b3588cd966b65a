/* Converts any file that rowmill reads to Parquet, CSV, TSV or JSON Lines.
 *
 *     cc convert.c $(pkg-config --cflags --libs rowmill) -o convert
 *     ./convert Posts.xml.gz posts.parquet 'filter=Score > 10' -- compression=zstd
 *
 * The options before "--" are the scan's, and those after it are the output's. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include <rowmill/write.h>

static volatile sig_atomic_t is_interrupted;

static void note_interruption(int number)
{
    (void)number;
    is_interrupted = 1;
}

/* Returning false stops the conversion, which then leaves no output behind. */
static bool goes_on(void *context, int64_t bytes_done, int64_t bytes_total)
{
    (void)context;
    (void)bytes_done;
    (void)bytes_total;
    return !is_interrupted;
}

static rowmill_status parse_options(char **words, rowmill_options *reading,
                                    rowmill_options *writing, rowmill_error *error)
{
    for (rowmill_options *options = reading; *words != NULL; words++) {
        char *equals = strchr(*words, '=');
        if (strcmp(*words, "--") == 0) {
            options = writing;
            continue;
        }
        if (equals == NULL)
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "\"%s\" is not NAME=VALUE", *words);
        *equals = '\0';
        if (rowmill_options_set(options, *words, equals + 1) != ROWMILL_OK)
            return rowmill_error_set(error, ROWMILL_OUT_OF_MEMORY, "out of memory");
    }
    return ROWMILL_OK;
}

static rowmill_status open_scan(const char *path, const rowmill_options *options,
                                rowmill_scan **scan, rowmill_error *error)
{
    rowmill_source *source = rowmill_source_new();
    if (source == NULL)
        return rowmill_error_set(error, ROWMILL_OUT_OF_MEMORY, "out of memory");
    rowmill_status status = rowmill_source_add_path(source, path, error);
    if (status != ROWMILL_OK) {
        rowmill_source_free(source);
        return status;
    }
    return rowmill_scan_new(source, options, scan, error);
}

/* `words` are the input, the output, and then the options. */
static rowmill_status convert(char **words, rowmill_options *reading, rowmill_options *writing,
                              rowmill_error *error)
{
    rowmill_status status = parse_options(words + 2, reading, writing, error);
    if (status != ROWMILL_OK)
        return status;
    rowmill_scan *scan = NULL;
    status = open_scan(words[0], reading, &scan, error);
    if (status != ROWMILL_OK)
        return status;
    rowmill_scan_set_progress(scan, goes_on, NULL, NULL);
    status = rowmill_scan_write(scan, rowmill_output_from_path(words[1]), writing, error);
    const char *warning = NULL;
    for (size_t i = 0; (warning = rowmill_scan_warning(scan, i)) != NULL; i++)
        (void)fprintf(stderr, "warning: %s\n", warning);
    if (status == ROWMILL_OK)
        printf("wrote %lld rows\n", (long long)rowmill_scan_report(scan, ROWMILL_ROWS_KEPT));
    rowmill_scan_free(scan);
    return status;
}

int main(int count, char **arguments)
{
    if (count < 3) {
        (void)fputs("usage: convert IN OUT [NAME=VALUE...] [-- NAME=VALUE...]\n", stderr);
        return 2;
    }
    (void)signal(SIGINT, note_interruption);
    rowmill_error error;
    rowmill_options *reading = rowmill_options_new();
    rowmill_options *writing = rowmill_options_new();
    rowmill_status status = reading != NULL && writing != NULL
                                ? convert(arguments + 1, reading, writing, &error)
                                : rowmill_error_set(&error, ROWMILL_OUT_OF_MEMORY, "out of memory");
    rowmill_options_free(reading);
    rowmill_options_free(writing);
    if (status != ROWMILL_OK)
        (void)fprintf(stderr, "error: %s\n", error.message);
    return status != ROWMILL_OK;
}
