/* The operations as commands. A script calls the same functions, on the net that it has made so far. */
#include "cli/commands.h"

#include <string.h>

typedef struct {
    LanOperands operands;
    GPtrArray *names;
    GArray *pairs;
} Operands;

static void clear_operands(Operands *operands) {
    g_ptr_array_unref(operands->names);
    g_array_unref(operands->pairs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Operands, clear_operands)

/* The elements are the values of `list`, and the call's operands from `first` on. */
static Operands gather(Call *call, const LanNet *net, Option list, guint first) {
    Operands gathered = {.names = listed_names(call, list, net, lan_net_has_element),
                         .pairs = option_pairs(call, OPTION_PAIR)};
    for (guint i = first; i < call->operands->len; i++) g_ptr_array_add(gathered.names, g_strdup(operand(call, i)));
    gathered.operands =
        (LanOperands){(const char *const *)gathered.names->pdata, gathered.names->len, option_text(call, OPTION_AS),
                      (const LanSetting *)gathered.pairs->data,   gathered.pairs->len, option_text(call, OPTION_WHILE)};
    return gathered;
}

static LanNet *on_one(Call *call, const LanNet *net, Option list,
                      LanNet *operation(const LanNet *, const LanOperands *, LanError **)) {
    g_auto(Operands) gathered = gather(call, net, list, 1);
    return call->error ? NULL : operation(net, &gathered.operands, &call->error);
}

static LanNet *on_two(Call *call, const LanNet *first, const LanNet *second,
                      LanNet *operation(const LanNet *, const LanNet *, const LanOperands *, LanError **)) {
    g_auto(Operands) gathered = gather(call, first, OPTION_ELEMENTS, 2);
    return call->error ? NULL : operation(first, second, &gathered.operands, &call->error);
}

static LanNet *merge(Call *call, const LanNet *net, const LanNet *second G_GNUC_UNUSED) {
    return on_one(call, net, OPTION_ELEMENTS, lan_merge);
}

static LanNet *overlay(Call *call, const LanNet *net, const LanNet *second) {
    return on_two(call, net, second, lan_overlay);
}

static LanNet *attach(Call *call, const LanNet *net, const LanNet *second) {
    return on_two(call, net, second, lan_attach);
}

static LanNet *iterate(Call *call, const LanNet *net, const LanNet *second G_GNUC_UNUSED) {
    return on_one(call, net, OPTION_ELEMENTS, lan_iterate);
}

static LanNet *exclude(Call *call, const LanNet *net, const LanNet *second) {
    if (!second == !has_option(call, OPTION_ELEMENTS)) refuse(call, "exclude takes either a second net or --elements");
    return second ? on_two(call, net, second, lan_exclude) : on_one(call, net, OPTION_ELEMENTS, lan_exclude_elements);
}

static LanNet *section(Call *call, const LanNet *net, const LanNet *second G_GNUC_UNUSED) {
    return on_one(call, net, OPTION_AT, lan_section);
}

static LanNet *convolve(Call *call, const LanNet *net, const LanNet *second G_GNUC_UNUSED) {
    if (!has_option(call, OPTION_ELEMENTS)) refuse(call, "convolve needs --elements");
    return on_one(call, net, OPTION_ELEMENTS, lan_convolve);
}

static LanNet *flatten(Call *call, const LanNet *net, const LanNet *second G_GNUC_UNUSED) {
    return lan_flatten(net, &call->error);
}

static GPtrArray *pieces_of(Call *call, const LanNet *net) {
    GPtrArray *pieces = g_ptr_array_new_with_free_func((GDestroyNotify)lan_net_free);
    for (size_t i = 0, count = has_option(call, OPTION_PIECES) ? lan_piece_count(net) : 0; i < count && !call->error;
         i++)
        g_ptr_array_add(pieces, lan_piece(net, i, &call->error));
    return pieces;
}

static void write_pieces(Call *call, const GPtrArray *pieces) {
    const char *folder = option_text(call, OPTION_PIECES);
    if (pieces->len) g_mkdir_with_parents(folder, 0777);
    for (guint i = 0; i < pieces->len && !call->error; i++) {
        g_autofree char *path = g_strdup_printf("%s/piece%u.lan", folder, i + 1);
        show_notes(call, pieces->pdata[i]);
        lan_net_write(pieces->pdata[i], path, &call->error);
    }
}

bool takes_second_net(const Command *command, const Call *call) {
    return command->most_operands == 2 && call->operands->len == 2;
}

static ExitCode operate(Call *call) {
    g_autoptr(LanNet) first = NULL, second = NULL;
    if (!check_output(call)) return EXIT_ERROR;
    if (takes_second_net(call->command, call)) read_two_models(call, &first, &second);
    else first = read_model(call, operand(call, 0));
    g_autoptr(LanNet) result = call->error ? NULL : call->command->operate(call, first, second);
    if (!result) return EXIT_ERROR;
    show_notes(call, result);
    g_autoptr(GPtrArray) pieces = pieces_of(call, result);
    ExitCode code = deliver(call, first, result, has_option(call, OPTION_VERIFY), NULL);
    if (code == EXIT_DONE) write_pieces(call, pieces);
    return code;
}

#define OPERATION_OPTIONS OPTION_OUTPUT, DELIVERY_OPTIONS

const Command merge_command = {"merge",
                               "MODEL X Y...",
                               "Makes several positions, registers or transitions one",
                               "lanfold merge examples/line.lan 'belt[1]' 'belt[2]' --as belt",
                               3,
                               G_MAXUINT,
                               operate,
                               {OPTION_AS, OPERATION_OPTIONS},
                               merge};
const Command overlay_command = {"overlay",
                                 "A B",
                                 "Unites two nets; elements of the same name are one",
                                 "lanfold overlay examples/mm1.lan examples/tank.lan",
                                 2,
                                 2,
                                 operate,
                                 {OPTION_AS, OPERATION_OPTIONS},
                                 overlay};
const Command attach_command = {"attach",
                                "A B",
                                "Puts two nets in sequence: A's outputs become B's inputs",
                                "lanfold attach examples/library/source.lan examples/library/delay.lan",
                                2,
                                2,
                                operate,
                                {OPTION_PAIR, OPTION_AS, OPERATION_OPTIONS},
                                attach};
const Command iterate_command = {"iterate",
                                 "MODEL",
                                 "Makes a loop: the net's outputs become its inputs",
                                 "lanfold iterate examples/library/delay.lan --while 'bernoulli(0.5)'",
                                 1,
                                 1,
                                 operate,
                                 {OPTION_WHILE, OPTION_PAIR, OPERATION_OPTIONS},
                                 iterate};
const Command exclude_command = {"exclude",
                                 "A [B]",
                                 "Makes two nets alternatives, or removes the --elements of one",
                                 "lanfold exclude examples/line.lan --elements 'conveyor[1].travel'",
                                 1,
                                 2,
                                 operate,
                                 {OPTION_ELEMENTS, OPTION_PAIR, OPTION_AS, OPERATION_OPTIONS},
                                 exclude};
const Command section_command = {"section",
                                 "MODEL",
                                 "Cuts a net at positions into pieces, and joins them as parts",
                                 "lanfold section examples/line.lan --at 'buffer[4]' --pieces pieces",
                                 1,
                                 1,
                                 operate,
                                 {OPTION_AT, OPTION_PIECES, OPERATION_OPTIONS},
                                 section};
const Command convolve_command = {"convolve",
                                  "MODEL",
                                  "Folds a subnet into one activity, or else into a part",
                                  "lanfold convolve examples/centre.lan --elements computer --as host",
                                  1,
                                  1,
                                  operate,
                                  {OPTION_ELEMENTS, OPTION_AS, OPERATION_OPTIONS},
                                  convolve};
const Command flatten_command = {"flatten",
                                 "MODEL",
                                 "Writes all parts out in one net",
                                 "lanfold flatten examples/centre.lan",
                                 1,
                                 1,
                                 operate,
                                 {OPERATION_OPTIONS},
                                 flatten};
