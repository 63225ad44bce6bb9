/* The reaction. Every entry goes into its channel's tally, and into the log if the run records. */
#include "engine/lower/lowering.h"

void plan_channels(Lowering *lowering) {
    Program *program = lowering->emitter.program;
    program->tallies = NEW_ARRAY(program->arena, Word, lowering->net->channels.count);
    EACH (channel, lowering->net->channels) {
        if (channel->dropped) continue;
        begin_block(&lowering->emitter);
        program->tallies[channel->id] = new_state(&lowering->emitter, TALLY_WORDS);
        Value *tally = &program->words.items[program->tallies[channel->id]];
        tally[TALLY_LEAST].real = INFINITY;
        tally[TALLY_MOST].real = -INFINITY;
    }
}

static void record(Lowering *lowering, int64_t tag, const Word *values, uint32_t count) {
    Emitter *emitter = &lowering->emitter;
    Label done = new_label(emitter);
    for (uint32_t i = 0; lowering->options.checking && tag >= 0 && i <= count; i++)
        EMIT(emitter, DO_DIGEST, .a = emitter->program->tallies[tag], .b = i < count ? values[i] : WORD_NOW);
    emit_jump_if_zero(emitter, WORD_RECORDING, done);
    Word entry = COMPUTE(emitter, DO_RECORD, (int32_t)count, .a = integer_word(emitter, tag));
    for (uint32_t i = 0; i < count; i++)
        EMIT(emitter, DO_STORE, (int32_t)(ENTRY_VALUES + i), .a = entry, .b = values[i]);
    place_label(emitter, done);
}

static Word tallied(Emitter *emitter, const Channel *channel, Word value) {
    emitter->site = &channel->location;
    return channel->type == TYPE_REAL ? value : COMPUTE(emitter, DO_INT_TO_REAL, .a = value);
}

void lower_observation(Lowering *lowering, const Channel *channel, Word value) {
    Emitter *emitter = &lowering->emitter;
    EMIT(emitter, DO_TALLY_OBSERVE, .a = emitter->program->tallies[channel->id], .b = tallied(emitter, channel, value));
    record(lowering, channel->id, &value, 1);
}

void lower_output(Lowering *lowering, const Channel *channel, Token token) {
    emit_add(&lowering->emitter, lowering->emitter.program->tallies[channel->id], 1);
    record(lowering, channel->id, token.values, lowering->net->attributes.count);
}

void lower_trace(Lowering *lowering, const Element *event, bool start) {
    record(lowering, firing_tag(event, start), lowering->token.values, lowering->net->attributes.count);
}

void lower_watch_entry(Lowering *lowering, const Channel *channel) {
    Emitter *emitter = &lowering->emitter;
    Word tally = emitter->program->tallies[channel->id], value = lower_value(lowering, channel->watched);
    Label first = new_label(emitter), same = new_label(emitter);
    emit_jump_if_zero(emitter, tally, first);
    emit_jump_if(emitter, channel->type == TYPE_REAL ? DO_JUMP_IF_SAME_REAL : DO_JUMP_IF_EQUAL, value,
                 tally + TALLY_LAST, same);
    place_label(emitter, first);
    EMIT(emitter, DO_TALLY_WATCH, .a = tally, .b = tallied(emitter, channel, value), .c = value);
    record(lowering, channel->id, &value, 1);
    place_label(emitter, same);
}

void lower_watch(Lowering *lowering, const Channel *channel) {
    begin_routine(&lowering->emitter, ROUTINE_WATCH, TO_ALL);
    lower_watch_entry(lowering, channel);
    end_routine(&lowering->emitter);
}
