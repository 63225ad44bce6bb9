#include "engine/backends/plugins.h"

#include <dlfcn.h>
#include <ffi.h>
#include <link.h>
#include <string.h>

struct Plugins {
    const Net *net;
    AnyFunction *functions;
    ffi_cif *signatures;
};

static void close_library(void *library) { dlclose(library); }

/* Not from a library that this one depends on, or a model could reach any function of the C library. */
static AnyFunction own_function(void *library, const char *name) {
    void *symbol = dlsym(library, name);
    struct link_map *wanted = nullptr;
    void *found = nullptr;
    Dl_info information;
    if (!symbol || dlinfo(library, RTLD_DI_LINKMAP, &wanted) || !dladdr1(symbol, &information, &found, RTLD_DL_LINKMAP))
        return nullptr;
    return found == wanted ? (AnyFunction)symbol : nullptr;
}

static ffi_type *c_type(Type type) {
    if (type == TYPE_INT) return &ffi_type_sint64;
    return type == TYPE_BOOL ? &ffi_type_uint8 : &ffi_type_double;
}

static void describe_signature(Arena *arena, const External *external, ffi_cif *signature) {
    ffi_type **parameters = NEW_ARRAY(arena, ffi_type *, external->parameters.count);
    for (uint32_t i = 0; i < external->parameters.count; i++) parameters[i] = c_type(external->parameters.items[i]);
    ffi_prep_cif(signature, FFI_DEFAULT_ABI, external->parameters.count, c_type(external->result), parameters);
}

const Plugins *plugins_load(Arena *arena, const Net *net, const LanEngineOptions *options, LanError **error) {
    Plugins *plugins = NEW(arena, Plugins);
    *plugins = (Plugins){net, NEW_ARRAY(arena, AnyFunction, net->externals.count),
                         NEW_ARRAY(arena, ffi_cif, net->externals.count)};
    for (size_t i = 0; i < options->plugin_count; i++) {
        const char *path = options->plugins[i];
        bool here = !strchr(path, '/') && g_file_test(path, G_FILE_TEST_EXISTS);
        void *library = dlopen(here ? arena_join(arena, "./", path) : path, RTLD_NOW | RTLD_LOCAL);
        if (!library) {
            fail(error, NOWHERE, "cannot load the plugin: %s\nbuild it with `cc -shared -fPIC`", dlerror());
            return nullptr;
        }
        arena_own(arena, library, close_library);
        EACH (external, net->externals)
            if (!plugins->functions[external->index])
                plugins->functions[external->index] = own_function(library, external->name);
    }
    EACH (external, net->externals) {
        if (!plugins->functions[external->index] && !*error) {
            fail(error, external->location,
                 "no plugin defines `%s`\nname the library that does with the option `plugins`", external->name);
            (*error)->in_run = true;
        }
        describe_signature(arena, external, &plugins->signatures[external->index]);
    }
    return *error ? nullptr : plugins;
}

const AnyFunction *plugins_functions(const Plugins *plugins) { return plugins->functions; }

Value plugins_call(const Plugins *plugins, uint32_t external, const Value *arguments) {
    const External *declared = plugins->net->externals.items[external];
    void *pointers[MOST_ARGUMENTS];
    bool truths[MOST_ARGUMENTS];
    for (uint32_t i = 0; i < declared->parameters.count; i++) {
        truths[i] = arguments[i].integer;
        pointers[i] = declared->parameters.items[i] == TYPE_BOOL ? (void *)&truths[i] : (void *)&arguments[i];
    }
    Value result = {};
    ffi_call(&plugins->signatures[external], plugins->functions[external], &result, pointers);
    return result;
}
