#include "formats/xml/reader/match_gap_kernel.h"

#include "adapter/predict_match.h"

size_t KERNEL(xml_match_gap)(gap_state *state, const char *at)
{
    const gap_edge *edge = gap_match(state, at);
    return edge != NULL ? edge->size : 0;
}
