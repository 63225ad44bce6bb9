/* The importer of GreatSPN's projects. */
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (is_xml_with(data, size, "<project")) read_and_convert(data, size);
    return 0;
}
