/* The importer of PNML. */
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (is_xml_with(data, size, "<pnml")) read_and_convert(data, size);
    return 0;
}
