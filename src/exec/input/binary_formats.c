#include "exec/input/binary_formats.h"

#include "base/text.h"

#define BYTES(literal) literal, sizeof(literal) - 1

#define WRITTEN_ONLY \
    "rowmill writes such files, but does not read them: use pyarrow, polars or DuckDB"
#define NOT_A_TABLE "it holds no rows: choose another file"

/* Text may start with a shorter signature, such as ORC, so that counts only beside a zero byte. */
enum { CERTAIN_SIZE = 5 };

static const struct {
    size_t offset;
    rowmill_text signature;
    const char *name;
    const char *cure;
} FORMATS[] = {
    {0, {BYTES("PAR1")}, "a Parquet file", WRITTEN_ONLY},
    {0, {BYTES("PARE")}, "an encrypted Parquet file", "use pyarrow"},
    {0, {BYTES("ARROW1\0")}, "an Arrow IPC (Feather) file", WRITTEN_ONLY},
    {0, {BYTES("\xFF\xFF\xFF\xFF")}, "an Arrow IPC stream", WRITTEN_ONLY},
    {0, {BYTES("FEA1")}, "a Feather file", "use pyarrow"},
    {0, {BYTES("ORC")}, "an ORC file", "use pyarrow"},
    {0, {BYTES("Obj\1")}, "an Avro file", "use polars, DuckDB or fastavro"},
    {0,
     {BYTES("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1")},
     "an .xls workbook, or another Office file that is old or has a password",
     "open it, and save it as .xlsx without a password, or as CSV"},
    {0, {BYTES("SQLite format 3\0")}, "a SQLite database", "export a table with sqlite3 -csv"},
    {8, {BYTES("DUCK")}, "a DuckDB database", "open it with DuckDB"},
    {4, {BYTES("Standard Jet DB")}, "an Access database", "export a table with mdb-export"},
    {4, {BYTES("Standard ACE DB")}, "an Access database", "export a table with mdb-export"},
    {0, {BYTES("PGDMP\1")}, "a PostgreSQL archive", "load it with pg_restore"},
    {0, {BYTES("\x89HDF\r\n")}, "an HDF5 file", "use h5py or pandas"},
    {0, {BYTES("\x93NUMPY")}, "a NumPy array", "use numpy.load"},
    {0, {BYTES("\x80\4\x95")}, "a Python pickle", "use the program that wrote it"},
    {0, {BYTES("\x80\5\x95")}, "a Python pickle", "use the program that wrote it"},
    {12, {BYTES("\xC2\xEA\x81\x60\xB3\x14\x11\xCF")}, "a SAS data set", "use pandas.read_sas"},
    {0, {BYTES("$FL2")}, "an SPSS file", "use pandas.read_spss"},
    {0, {BYTES("<stata_dta><header>")}, "a Stata file", "use pandas.read_stata"},
    {0, {BYTES("ElfFile\0")}, "a Windows event log", "export it with wevtutil qe /lf"},
    {0, {BYTES("LPKSHHRH")}, "a systemd journal", "export it with journalctl -o json --file"},
    {0, {BYTES("\xD4\xC3\xB2\xA1")}, "a packet capture", "export it with tshark -T json -r"},
    {0, {BYTES("Rar!\x1A\7")}, "a RAR archive", "unpack it with unrar x"},
    {0, {BYTES("\x1F\x9D\x90")}, "a .Z file", "unpack it with gzip -d"},
    {4, {BYTES("sNaPpY")}, "a Snappy stream", "unpack it with snzip -d"},
    {0, {BYTES("%PDF-")}, "a PDF document", "extract its text with pdftotext -layout"},
    {0, {BYTES("\x89PNG\r\n")}, "a PNG image", NOT_A_TABLE},
    {0, {BYTES("\xFF\xD8\xFF")}, "a JPEG image", NOT_A_TABLE},
    {0, {BYTES("GIF8")}, "a GIF image", NOT_A_TABLE},
    {0, {BYTES("\177ELF")}, "a program", NOT_A_TABLE},
};

rowmill_status refuse_binary_format(rowmill_text head, rowmill_error *error)
{
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        size_t offset = MIN(FORMATS[i].offset, head.size);
        rowmill_text signature = FORMATS[i].signature;
        if (!text_starts_with((rowmill_text){head.data + offset, head.size - offset}, signature) ||
            (signature.size < CERTAIN_SIZE && memchr(head.data, '\0', head.size) == NULL))
            continue;
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR, "this is %s (%s)", FORMATS[i].name,
                                 FORMATS[i].cure);
    }
    return ROWMILL_OK;
}

/* Few control bytes occur in text, in any encoding but UTF-16 and UTF-32. Those repeat one or two
 * of them, as do files that have one for their delimiter. */
rowmill_status refuse_unknown_binary(rowmill_text head, rowmill_error *error)
{
    enum { SAMPLED_BYTES = 512, MOST_KINDS_IN_TEXT = 12 };
    uint32_t kinds = 0;
    for (size_t at = 0; at < MIN(head.size, SAMPLED_BYTES); at++)
        if ((unsigned char)head.data[at] < ' ')
            kinds |= 1U << head.data[at];
    if (__builtin_popcount(kinds) <= MOST_KINDS_IN_TEXT)
        return ROWMILL_OK;
    return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                             "this is binary data, in no format that rowmill knows (the command "
                             "`file` may name it; if it is text after all, set encoding)");
}
