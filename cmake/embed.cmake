# Run as a script: writes the files in FILES into OUTPUT as a table of EmbeddedFile named TABLE.
set(text "#include \"support/embedded.h\"\n\nconst EmbeddedFile ${TABLE}[] = {\n")
foreach(path IN LISTS FILES)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND text "    {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${text}    {0},\n};\n")
