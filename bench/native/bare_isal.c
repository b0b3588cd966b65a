/* The gzip baseline: ISA-L inflates and checks one member from standard input, and keeps nothing.
 */
#include <isa-l/igzip_lib.h>
#include <stdio.h>
#include <unistd.h>

enum { PIECE_BYTES = 256 << 10 };

int main(void)
{
    static uint8_t packed[PIECE_BYTES], plain[PIECE_BYTES];
    static struct inflate_state stream;
    isal_inflate_init(&stream);
    stream.crc_flag = ISAL_GZIP;
    while (stream.block_state != ISAL_BLOCK_FINISH) {
        ssize_t size = 1;
        if (stream.avail_in == 0) {
            size = read(STDIN_FILENO, packed, sizeof packed);
            stream.next_in = packed;
            stream.avail_in = (uint32_t)size;
        }
        stream.next_out = plain;
        stream.avail_out = sizeof plain;
        if (size < 0 || isal_inflate(&stream) != ISAL_DECOMP_OK ||
            (size == 0 && stream.avail_out == sizeof plain)) {
            (void)fputs("the input is not a whole gzip member\n", stderr);
            return 1;
        }
    }
    return 0;
}
