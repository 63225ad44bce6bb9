/* The `.lan` parser and the writers. */
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_and_convert(data, size);
    return 0;
}
