# Writes TABLE.c, which holds the files that follow as a table of EmbeddedFile named TABLE.
function(lanfold_embed table)
  set(rows "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME name)
    string(APPEND rows "    {\"${name}\", (const char *)(const unsigned char[]){\n#embed \"${PROJECT_SOURCE_DIR}/${path}\"\n    , 0}},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${table}.c @ONLY
    CONTENT "#include \"support/embedded.h\"\n\nconst EmbeddedFile @table@[] = {\n@rows@    {},\n};\n")
endfunction()
