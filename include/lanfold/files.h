/* Writing nets, and reading and writing files. Part of <lanfold.h>. */
#ifndef LANFOLD_FILES_H
#define LANFOLD_FILES_H

#include "net.h"

LAN_BEGIN_DECLARATIONS

typedef enum { LAN_FORMAT_LAN, LAN_FORMAT_PNML, LAN_FORMAT_PNPRO } LanFormat;

/* By the path's extension; "-" is standard output, in `.lan`. */
bool lan_format_of(const char *path, LanFormat *format, LanError **error);
/* Fails, and names what does not fit, if the format cannot hold the net. */
char *lan_net_text(const LanNet *net, LanFormat format, LanError **error);
bool lan_net_write(const LanNet *net, const char *path, LanError **error);
/* A simulation program that builds on its own. */
char *lan_net_c_program(const LanNet *net, LanError **error);
/* The whole of a file, or of standard input for "-", with a terminating zero. */
char *lan_text_read(const char *path, size_t *length, LanError **error);
/* The same for a script or the like, saved as UTF-8 or UTF-16. The result is UTF-8, every line end is "\n", and every
 * kind of space outside quotes is a plain one. */
char *lan_lines_read(const char *path, LanError **error);
/* A file of the component library, or NULL. */
const char *lan_library_text(const char *name);

/* A file that replaces what is at its path, atomically, only when it is closed and kept. "-" is standard output. */
typedef struct LanOutput LanOutput;
LanOutput *lan_output_open(const char *path, LanError **error);
FILE *lan_output_stream(LanOutput *output);
/* Whether all that was written has arrived. Flush each of several outputs before keeping any of them. */
bool lan_output_flush(LanOutput *output, LanError **error);
bool lan_output_close(LanOutput *output, bool keep, LanError **error);
/* Writes one CSV field of text, such that a spreadsheet will not take it for a formula. */
void lan_write_csv_text(FILE *file, const char *text);
/* Writes a real so that it reads back to the same bits, and is no formula either. */
void lan_write_csv_real(FILE *file, double real);

LAN_END_DECLARATIONS

#endif
