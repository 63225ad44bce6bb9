/* The operations as commands. */
#include "cli/commands.h"

/* The elements are the values of --elements or --at, or the operands after the model. */
static LanNet *apply_operation(Call *call, const LanNet *first, const LanNet *second) {
    LanNames lists = option_values(call, has_option(call, OPTION_AT) ? OPTION_AT : OPTION_ELEMENTS);
    g_autoptr(LanNames) listed = lan_names_split(lists, first, lan_net_has_element);
    LanNames elements = *listed;
    if (call->command == &merge_command)
        elements = (LanNames){(const char *const *)call->operands->pdata + 1, call->operands->len - 1};

    LanOperands operands = {.elements = elements.items,
                            .element_count = elements.count,
                            .name = option_text(call, OPTION_AS),
                            .condition = option_text(call, OPTION_WHILE)};
    operands.pairs = option_pairs(call, OPTION_PAIR, &operands.pair_count);
    return call->error ? nullptr : lan_operate(call->command->name, first, second, &operands, &call->error);
}

bool check_elements(Call *call) {
    bool has_elements = has_option(call, OPTION_ELEMENTS);
    if (call->command == &exclude_command && (call->operands->len == 2) == has_elements)
        refuse(call, "exclude takes either a second net or --elements");
    if (call->command == &convolve_command && !has_elements) refuse(call, "convolve needs --elements");
    return !call->error;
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

static ExitCode operate(Call *call) {
    g_autoptr(LanNet) first = nullptr, second = nullptr;
    if (!check_output(call)) return EXIT_ERROR;
    if (call->command->most_operands == 2 && call->operands->len == 2) read_two_models(call, &first, &second);
    else first = read_model(call, operand(call, 0));
    g_autoptr(LanNet) result = check_elements(call) ? apply_operation(call, first, second) : nullptr;
    if (!result) return EXIT_ERROR;

    show_notes(call, result);
    g_autoptr(GPtrArray) pieces = pieces_of(call, result);
    g_autoptr(LanChange) change = call->error ? nullptr : lan_change_new(first, result, &call->error);
    ExitCode code = deliver(call, change, has_option(call, OPTION_VERIFY));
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
                               .is_operation = true};
const Command overlay_command = {"overlay",
                                 "A B",
                                 "Unites two nets; elements of the same name are one",
                                 "lanfold overlay examples/mm1.lan examples/tank.lan",
                                 2,
                                 2,
                                 operate,
                                 {OPTION_AS, OPERATION_OPTIONS},
                                 .is_operation = true};
const Command attach_command = {"attach",
                                "A B",
                                "Puts two nets in sequence: A's outputs become B's inputs",
                                "lanfold attach examples/library/source.lan examples/library/delay.lan",
                                2,
                                2,
                                operate,
                                {OPTION_PAIR, OPTION_AS, OPERATION_OPTIONS},
                                .is_operation = true};
const Command iterate_command = {"iterate",
                                 "MODEL",
                                 "Makes a loop: the net's outputs become its inputs",
                                 "lanfold iterate examples/library/delay.lan --while 'bernoulli(0.5)'",
                                 1,
                                 1,
                                 operate,
                                 {OPTION_WHILE, OPTION_PAIR, OPERATION_OPTIONS},
                                 .is_operation = true};
const Command exclude_command = {"exclude",
                                 "A [B]",
                                 "Makes two nets alternatives, or removes the --elements of one",
                                 "lanfold exclude examples/line.lan --elements 'conveyor[1].travel'",
                                 1,
                                 2,
                                 operate,
                                 {OPTION_ELEMENTS, OPTION_PAIR, OPTION_AS, OPERATION_OPTIONS},
                                 .is_operation = true};
const Command section_command = {"section",
                                 "MODEL",
                                 "Cuts a net at positions into pieces, and joins them as parts",
                                 "lanfold section examples/line.lan --at 'buffer[4]' --pieces pieces",
                                 1,
                                 1,
                                 operate,
                                 {OPTION_AT, OPTION_PIECES, OPERATION_OPTIONS},
                                 .is_operation = true};
const Command convolve_command = {"convolve",
                                  "MODEL",
                                  "Folds a subnet into one activity, or else into a part",
                                  "lanfold convolve examples/centre.lan --elements computer --as host",
                                  1,
                                  1,
                                  operate,
                                  {OPTION_ELEMENTS, OPTION_AS, OPERATION_OPTIONS},
                                  .is_operation = true};
const Command flatten_command = {"flatten",
                                 "MODEL",
                                 "Writes all parts out in one net",
                                 "lanfold flatten examples/centre.lan",
                                 1,
                                 1,
                                 operate,
                                 {OPERATION_OPTIONS},
                                 .is_operation = true};
