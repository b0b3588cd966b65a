/* The working memory of one thread. Nothing in it has a meaning from one call to the next. */
#ifndef WRITE_PARQUET_ENCODER_H
#define WRITE_PARQUET_ENCODER_H

#include "base/slab_allocator.h"
#include "write/parquet/encoding/dictionary.h"
#include "write/parquet/encoding/levels.h"
#include "write/parquet/statistics.h"

struct parquet_encoder {
    ARRAY_OF(level_runs) runs; /* By the definition level that the runs have reached. */
    byte_buffer levels[LEVEL_KINDS];
    value_buffer values;   /* The values of a fragment or a page. */
    byte_buffer text;      /* The bytes of those that are not in an Arrow buffer. */
    value_buffer distinct; /* The small dictionary of a fragment. */
    value_dictionary dictionary;
    ARRAY_OF(uint32_t) ids;
    ARRAY_OF(uint32_t) distinct_ids;
    ARRAY_OF(value_statistics) page_statistics;
    byte_buffer body;  /* A page before compression. */
    byte_buffer trial; /* A sample in an encoding that is being tried. */
    byte_buffer pages; /* Finished pages. */
    compressor_state compressor;
    slab_allocator *slabs; /* For fragments and chunks, which may outlive the encoder. */
};

/* Returns `slabs`, which it sizes by the options at first. NULL if memory runs out. */
slab_allocator *encoder_slabs(parquet_encoder *encoder, const parquet_options *options);

#endif
