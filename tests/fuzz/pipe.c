/* The importer of PIPE's dialect of PNML, whose labels hold their text in <value>. */
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (is_xml_with(data, size, "<value")) read_and_convert(data, size);
    return 0;
}
