/* Touches 1 GB of huge pages and exits. A hypervisor takes back memory that has been free for a few
 * seconds, and without this the next program would pay to fault it in again. */
#include <stdio.h>
#include <sys/mman.h>

enum { TOUCHED_BYTES = 1 << 30, PAGE_BYTES = 4096 };

int main(void)
{
    char *memory =
        mmap(NULL, TOUCHED_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        perror("mmap");
        return 1;
    }
    (void)madvise(memory, TOUCHED_BYTES, MADV_HUGEPAGE);
    for (size_t at = 0; at < TOUCHED_BYTES; at += PAGE_BYTES)
        ((volatile char *)memory)[at] = 1;
    return 0;
}
